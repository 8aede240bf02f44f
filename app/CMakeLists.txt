find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What both programs share.
wavebrook_floor(wavebrook_options FOLDERS options output LINKS wavebrook_jobs nlohmann_json::nlohmann_json)
target_sources(wavebrook_options PRIVATE program.cc)
target_link_libraries(wavebrook_options PRIVATE CLI11::CLI11)
target_compile_definitions(wavebrook_options PRIVATE WAVEBROOK_VERSION="${PROJECT_VERSION}")

wavebrook_floor(wavebrook_commands FOLDERS commands LINKS wavebrook_options wavebrook_preview)
add_executable(wavebrook main.cc)
target_link_libraries(wavebrook PRIVATE wavebrook_commands)

# Parsing and printing gain nothing from optimisation, which here takes the compiler long.
foreach(target wavebrook_commands wavebrook_options)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O0>)
endforeach()
