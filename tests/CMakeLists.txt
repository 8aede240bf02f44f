find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)
pkg_check_modules(AVUTIL REQUIRED IMPORTED_TARGET libavutil)

wavebrook_opencv_module(calib3d opencv::imgproc)

wavebrook_floor(wavebrook_test_support FOLDERS support EXCEPT plain_threads/ LINKS wavebrook_core GTest::gmock PkgConfig::AVUTIL)
target_compile_definitions(wavebrook_test_support PRIVATE WAVEBROOK_SOURCE="${PROJECT_SOURCE_DIR}")

if(WAVEBROOK_SANITIZE MATCHES thread)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/kernels/runtime/threads.cc
    TARGET_DIRECTORY wavebrook_kernels PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(wavebrook_kernels PRIVATE support/plain_threads/threads.cc)
endif()

wavebrook_floor(wavebrook_tests TYPE PROGRAM FOLDERS app codec kernels LINKS
  wavebrook_test_support wavebrook_bench wavebrook_objects wavebrook_library nlohmann_json::nlohmann_json opencv::calib3d GTest::gmock_main)
# The tests' own code would take longer to optimise than to run.
target_compile_options(wavebrook_tests PRIVATE -O0 -Wno-dangling-else)
add_dependencies(wavebrook_tests wavebrook wavebrook-sharpen manual)
if(WAVEBROOK_VIEWER)
  find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
  target_sources(wavebrook_tests PRIVATE ui/engine_test.cc ui/viewer_test.cc ui/texture_test.cc ../ui/toolkit/texture.cc)
  target_link_libraries(wavebrook_tests PRIVATE wavebrook_engine OpenGL::OpenGL OpenGL::EGL)
  add_dependencies(wavebrook_tests wavebrook-viewer)
endif()
gtest_discover_tests(wavebrook_tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)

# Each function is a test of its own, so that one which is skipped shows as skipped.
function(wavebrook_pytest file)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set(build ${PROJECT_BINARY_DIR})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(STRINGS ${path} lines REGEX "^def test_")
  string(REGEX MATCHALL "def test_[a-z0-9_]+" functions "${lines}")
  list(TRANSFORM functions REPLACE "def test_" "")
  set(leaks LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.txt)
  set(vapoursynth WAVEBROOK_VSPIPE=${WAVEBROOK_VSPIPE} WAVEBROOK_VAPOURSYNTH_PLUGIN=${build}/vapoursynth/libvswavebrook.so)
  string(REGEX REPLACE "/test_(.*).py" ".\\1" suite ${file})
  foreach(function ${functions})
    add_test(${suite}.${function} /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${path}::test_${function})
    set_tests_properties(${suite}.${function} PROPERTIES TIMEOUT 300
      SKIP_REGULAR_EXPRESSION "\n([0-9]+ passed, )?[0-9]+ skipped in"
      ENVIRONMENT "PYTHONPATH=${build}/python;GST_PLUGIN_PATH=${build}/gstreamer;GST_REGISTRY=${build}/gstreamer-registry.bin;${vapoursynth};${leaks}"
      ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${build})
  endforeach()
endfunction()
file(GLOB pytests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
# Python and GStreamer cannot load code that needs a sanitizer.
if(WAVEBROOK_SANITIZE OR NOT WAVEBROOK_GSTREAMER)
  list(FILTER pytests EXCLUDE REGEX bindings/test_gstreamer)
endif()
if(WAVEBROOK_SANITIZE OR NOT WAVEBROOK_PYTHON)
  list(FILTER pytests EXCLUDE REGEX bindings/test_[^gv]|bindings/test_gpu)
endif()
find_program(WAVEBROOK_VSPIPE vspipe)
if(WAVEBROOK_SANITIZE OR NOT WAVEBROOK_VAPOURSYNTH_HEADERS OR NOT WAVEBROOK_VSPIPE)
  list(FILTER pytests EXCLUDE REGEX bindings/test_vapoursynth)
endif()
foreach(file ${pytests})
  wavebrook_pytest(${file})
endforeach()

# Outside scripts/fuzz these are only compiled, so that they keep up with the code.
foreach(name check decode framer matroska rtp sdp srtp)
  if(WAVEBROOK_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_${name} fuzz/${name}.cc)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz/${name}.cc)
    target_compile_options(fuzz_${name} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE wavebrook_media wavebrook_objects)
endforeach()
