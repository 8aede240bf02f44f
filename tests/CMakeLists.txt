find_package(GTest REQUIRED)
include(GoogleTest)
pkg_check_modules(AVUTIL REQUIRED IMPORTED_TARGET libavutil)

wavebrook_opencv_module(calib3d opencv::imgproc)

add_library(wavebrook_test_support STATIC
  support/backends.cc
  support/long_gop.cc
  support/pictures.cc
  support/planes.cc
  support/shell.cc
  support/vectors.cc)
target_link_libraries(wavebrook_test_support PUBLIC wavebrook_core GTest::gmock PkgConfig::AVUTIL)
set_source_files_properties(support/shell.cc PROPERTIES
  COMPILE_DEFINITIONS WAVEBROOK_SOURCE="${PROJECT_SOURCE_DIR}")

add_executable(wavebrook_tests
  app/batch_test.cc
  app/decode_test.cc
  app/dirac_test.cc
  app/encode_test.cc
  app/filter_test.cc
  app/install_test.cc
  app/keeping_test.cc
  app/kernel_test.cc
  app/matching_test.cc
  app/parts_test.cc
  app/refusal_test.cc
  codec/conformance_test.cc
  codec/decoder_test.cc
  codec/dirac_decoder_test.cc
  codec/dirac_encoder_test.cc
  codec/encoder_test.cc
  codec/library_test.cc
  codec/pipeline_test.cc
  kernels/arrays_test.cc
  kernels/filters_test.cc
  kernels/haar_test.cc
  kernels/matching_test.cc
  kernels/quality_test.cc
  kernels/slices_test.cc
  kernels/wavelet_test.cc)
target_link_libraries(wavebrook_tests PRIVATE
  wavebrook_test_support wavebrook_bench wavebrook_library opencv::calib3d GTest::gmock_main)
# The tests' own code would take longer to optimise than to run.
target_compile_options(wavebrook_tests PRIVATE -O0 -Wno-dangling-else)
add_dependencies(wavebrook_tests wavebrook manual)
if(WAVEBROOK_VIEWER)
  target_sources(wavebrook_tests PRIVATE ui/viewer_test.cc)
  add_dependencies(wavebrook_tests wavebrook-viewer)
endif()
gtest_discover_tests(wavebrook_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)

# Outside scripts/fuzz these are only compiled, so that they keep up with the code.
foreach(name check decode dirac)
  if(WAVEBROOK_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_${name} fuzz/${name}.cc)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz/${name}.cc)
    target_compile_options(fuzz_${name} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE wavebrook_core)
endforeach()
