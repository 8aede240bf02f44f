find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

add_library(wavebrook_kernels STATIC
  argmin/argmin_cpu.cc
  argmin/argmin_reference.cc
  bands/bands_cpu.cc
  bands/bands_reference.cc
  decision/decision_cpu.cc
  decision/decision_reference.cc
  deinterlace/deinterlace_cpu.cc
  deinterlace/deinterlace_reference.cc
  haar/haar.cc
  haar/haar_cpu.cc
  haar/haar_reference.cc
  median/median_cpu.cc
  median/median_reference.cc
  morphology/morphology_cpu.cc
  morphology/morphology_reference.cc
  motion/block_search.cc
  motion/block_search_cpu.cc
  motion/block_search_reference.cc
  prediction/prediction_cpu.cc
  prediction/prediction_reference.cc
  quality/quality.cc
  quality/quality_cpu.cc
  quality/quality_reference.cc
  runtime/device.cc
  runtime/picture.cc
  runtime/plane.cc
  runtime/stream.cc
  runtime/strips_cpu.cc
  slices/finder.cc
  slices/hq_packer_cpu.cc
  slices/hq_packer_reference.cc
  slices/ld_packer_cpu.cc
  slices/ld_packer_reference.cc
  slices/measure_codes_cpu.cc
  slices/packer.cc
  slices/read_codes_cpu.cc
  slices/reciprocals_cpu.cc
  slices/trimmer_cpu.cc
  slices/trimmer_reference.cc
  slices/unpacker.cc
  slices/unpacker_cpu.cc
  slices/unpacker_reference.cc
  slices/write_codes_cpu.cc
  sort/sort_cpu.cc
  sort/sort_reference.cc
  stereo/stereo.cc
  stereo/stereo_cpu.cc
  stereo/stereo_reference.cc
  wavelet/coefficients.cc
  wavelet/layout.cc
  wavelet/rows_cpu.cc
  wavelet/wavelet.cc
  wavelet/wavelet_cpu.cc
  wavelet/wavelet_reference.cc)
wavebrook_gpu_sources(wavebrook_kernels
  argmin/argmin_gpu.cu
  bands/bands_gpu.cu
  decision/decision_gpu.cu
  deinterlace/deinterlace_gpu.cu
  haar/haar_gpu.cu
  median/median_gpu.cu
  morphology/morphology_gpu.cu
  motion/block_search_gpu.cu
  prediction/prediction_gpu.cu
  quality/quality_gpu.cu
  runtime/gpu_stream.cu
  slices/finder_gpu.cu
  slices/hq_packer_gpu.cu
  slices/ld_packer_gpu.cu
  slices/trimmer_gpu.cu
  slices/unpacker_gpu.cu
  sort/sort_gpu.cu
  stereo/stereo_gpu.cu
  wavelet/wavelet_gpu.cu)
target_include_directories(wavebrook_kernels PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(wavebrook_kernels PUBLIC fmt::fmt Threads::Threads TBB::tbb hwy::hwy hwy::hwy_contrib)

# Highway includes each of these several times.
get_target_property(vector_sources wavebrook_kernels SOURCES)
list(FILTER vector_sources INCLUDE REGEX "_cpu.cc$")
set_source_files_properties(${vector_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Highway builds AVX-512, AVX2 and a baseline, and picks one at run time. SSSE3 is the baseline
# because Highway's fallback below it has a single lane.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(wavebrook_kernels PUBLIC -mssse3)
  target_compile_definitions(wavebrook_kernels PUBLIC HWY_DISABLED_TARGETS=HWY_SSE4)
endif()
