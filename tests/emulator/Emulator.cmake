# The toolchain `emulated`: the host's clang compiles the GPU source against this folder.
find_library(BOOST_CONTEXT boost_context REQUIRED)
add_library(wavebrook_emulator STATIC ${CMAKE_CURRENT_LIST_DIR}/scheduler.cc ${CMAKE_CURRENT_LIST_DIR}/headers.cc)
set_target_properties(wavebrook_emulator PROPERTIES UNITY_BUILD OFF)
target_include_directories(wavebrook_emulator PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(wavebrook_emulator PRIVATE ${BOOST_CONTEXT})

get_directory_property(host_options COMPILE_OPTIONS)
list(FILTER host_options EXCLUDE REGEX "^\\$")
set(gpu_compile ${CMAKE_CXX_COMPILER_LAUNCHER} ${CMAKE_CXX_COMPILER} -x c++ ${host_options} -Wno-pass-failed -fPIC
    -fvisibility=hidden -fno-strict-aliasing -I${CMAKE_CURRENT_LIST_DIR} -D__HIP__ -DWAVEBROOK_GPU_TARGETS="")
set(gpu_optimise -O1)
set(gpu_werror -Werror)
set(gpu_libraries wavebrook_emulator)
