find_package(nlohmann_json REQUIRED)

wavebrook_floor(wavebrook_bench GLUE FOLDERS bench LINKS wavebrook_jobs)
wavebrook_floor(wavebrook_commands FOLDERS commands output LINKS wavebrook_bench wavebrook_terminal nlohmann_json::nlohmann_json)
# Parsing and printing gain nothing from optimisation, which here takes the compiler long.
target_compile_options(wavebrook_commands PRIVATE $<$<CONFIG:Release>:-O0>)

add_executable(wavebrook main.cc)
target_link_libraries(wavebrook PRIVATE wavebrook_commands)
