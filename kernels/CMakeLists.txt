find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

wavebrook_floor(wavebrook_kernels FOLDERS .)
file(GLOB_RECURSE gpu_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cu)
wavebrook_gpu_sources(wavebrook_kernels ${gpu_sources})
target_include_directories(wavebrook_kernels PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(wavebrook_kernels PUBLIC fmt::fmt Threads::Threads TBB::tbb hwy::hwy hwy::hwy_contrib)

# Highway includes each of these several times.
file(GLOB_RECURSE vector_sources *_cpu.cc)
set_source_files_properties(${vector_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Highway builds AVX-512, AVX2 and a baseline, and picks one at run time. SSSE3 is the baseline
# because Highway's fallback below it has a single lane.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(wavebrook_kernels PUBLIC -mssse3)
  target_compile_definitions(wavebrook_kernels PUBLIC HWY_DISABLED_TARGETS=HWY_SSE4)
endif()

# Their floats must be the same on every machine.
set_source_files_properties(scale/scale.cc convert/tonemap.cc convert/tonemap_cpu.cc convert/tonemap_reference.cc
  PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
