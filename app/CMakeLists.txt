find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What both programs share.
add_library(wavebrook_options STATIC
  coding_options.cc
  command.cc
  common_options.cc
  console.cc
  parser.cc
  program.cc)
target_link_libraries(wavebrook_options PUBLIC wavebrook_pipeline PRIVATE CLI11::CLI11)
set_source_files_properties(parser.cc PROPERTIES COMPILE_DEFINITIONS WAVEBROOK_VERSION="${PROJECT_VERSION}")

add_executable(wavebrook
  batch.cc
  bench.cc
  decode.cc
  devices.cc
  encode.cc
  filter.cc
  generate.cc
  join.cc
  kernel.cc
  kernel_options.cc
  main.cc
  motion.cc
  probe.cc
  report.cc
  stereo.cc)
target_link_libraries(wavebrook PRIVATE wavebrook_options wavebrook_bench nlohmann_json::nlohmann_json)

# Parsing and printing gain nothing from optimisation, which here takes the compiler long.
foreach(target wavebrook wavebrook_options)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O0>)
endforeach()
