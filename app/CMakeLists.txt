find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(wavebrook
  bench.cc
  coding_options.cc
  command.cc
  common_options.cc
  console.cc
  decode.cc
  devices.cc
  encode.cc
  filter.cc
  kernel.cc
  kernel_options.cc
  main.cc
  motion.cc
  probe.cc
  report.cc
  stereo.cc)
target_link_libraries(wavebrook PRIVATE wavebrook_bench CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(main.cc PROPERTIES COMPILE_DEFINITIONS WAVEBROOK_VERSION="${PROJECT_VERSION}")
# Parsing and printing gain nothing from optimisation, which here takes the compiler long.
target_compile_options(wavebrook PRIVATE $<$<CONFIG:Release>:-O0>)
