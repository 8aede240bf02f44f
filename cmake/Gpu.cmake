# Chooses the GPU toolchain and defines wavebrook_gpu_sources().
#
# Both compilers run as custom commands: CMake 3.25.1 knows neither C++20 for nvcc nor the layout
# of Debian's HIP.

set(WAVEBROOK_GPU auto CACHE STRING "GPU toolchain: auto, native, cuda, hip or none")
set(WAVEBROOK_CUDA_TARGETS "" CACHE STRING
    "NVIDIA targets, or all: sm_NN is machine code, compute_NN is compiled by the driver for any newer card")
set(WAVEBROOK_HIP_TARGETS "" CACHE STRING "AMD targets, or all")

find_program(WAVEBROOK_NVCC nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
find_program(WAVEBROOK_HIPCC hipcc HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES bin)

# The cards of this machine, by the names that their vendors' tools give.
execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE nvidia_cards ERROR_QUIET)
execute_process(COMMAND rocm_agent_enumerator OUTPUT_VARIABLE amd_cards ERROR_QUIET)
string(REGEX MATCHALL "[0-9]+\\.[0-9]\n" nvidia_cards "${nvidia_cards}")
list(TRANSFORM nvidia_cards REPLACE "([0-9]+).([0-9])\n" "sm_\\1\\2")
string(REGEX MATCHALL "gfx[1-9][0-9a-f]+" amd_cards "${amd_cards}")

if(WAVEBROOK_NVCC AND nvidia_cards AND NOT WAVEBROOK_CUDA_TARGETS)
  include(${CMAKE_CURRENT_LIST_DIR}/NvidiaTargets.cmake)
  execute_process(COMMAND ${WAVEBROOK_NVCC} --list-gpu-code OUTPUT_VARIABLE nvcc_codes)
  wavebrook_nvidia_targets(nvidia_cards "${nvcc_codes}")
  # No build with this nvcc could use the machine's cards.
  if(NOT nvidia_cards AND WAVEBROOK_GPU MATCHES "^(auto|native)$")
    set(WAVEBROOK_NVCC "")
  endif()
endif()

set(gpu_toolchain ${WAVEBROOK_GPU})
if(gpu_toolchain MATCHES "^(auto|native)$")
  set(gpu_toolchain none)
  if(WAVEBROOK_NVCC AND nvidia_cards)
    set(gpu_toolchain cuda)
  elseif(WAVEBROOK_HIPCC AND amd_cards)
    set(gpu_toolchain hip)
  elseif(WAVEBROOK_GPU STREQUAL auto AND WAVEBROOK_NVCC)
    set(gpu_toolchain cuda)
  elseif(WAVEBROOK_GPU STREQUAL auto AND WAVEBROOK_HIPCC)
    set(gpu_toolchain hip)
  endif()
endif()

# Sets gpu_targets to those that are asked for, or else to the cards, or else to all the further arguments.
macro(choose_gpu_targets asked cards)
  set(gpu_targets ${${asked}})
  if(NOT gpu_targets)
    set(gpu_targets ${${cards}})
  endif()
  if(NOT gpu_targets OR gpu_targets STREQUAL all)
    set(gpu_targets ${ARGN})
  endif()
  list(REMOVE_DUPLICATES gpu_targets)
  list(JOIN gpu_targets " " gpu_target_names)
endmacro()

set(gpu_optimise -O3)
if(gpu_toolchain STREQUAL cuda AND WAVEBROOK_NVCC)
  choose_gpu_targets(WAVEBROOK_CUDA_TARGETS nvidia_cards compute_75 sm_86 sm_90 compute_90)
  list(JOIN WAVEBROOK_WARNINGS "," host_warnings)
  # Left to guess, fmt 9 picks a mix of constexpr features that nvcc rejects.
  set(gpu_compile ${WAVEBROOK_NVCC} --expt-relaxed-constexpr -lineinfo -DFMT_CONSTEVAL= -DFMT_USE_CONSTEXPR=1
      -Xcompiler=-fPIC,-fvisibility=hidden,${host_warnings})
  foreach(code IN LISTS gpu_targets)
    string(REPLACE sm_ compute_ architecture ${code})
    list(APPEND gpu_compile -gencode=arch=${architecture},code=${code})
  endforeach()
  set(gpu_werror -Werror=all-warnings -Xcompiler=-Werror)
  file(REAL_PATH ${WAVEBROOK_NVCC} nvcc_path)
  cmake_path(GET nvcc_path PARENT_PATH nvcc_folder)
  find_library(WAVEBROOK_CUDART cudart_static REQUIRED
               HINTS ${nvcc_folder}/../lib64 ${nvcc_folder}/../lib)
  set(gpu_libraries ${WAVEBROOK_CUDART} ${CMAKE_DL_LIBS} rt)
elseif(gpu_toolchain STREQUAL hip AND WAVEBROOK_HIPCC)
  execute_process(COMMAND ${WAVEBROOK_HIPCC} --version OUTPUT_VARIABLE hip_version ERROR_QUIET)
  string(REGEX MATCH "[0-9]+\\.[0-9]+" hip_version "${hip_version}")
  set(known gfx906 gfx90a gfx1030)
  if(hip_version VERSION_GREATER_EQUAL 6.0)
    list(APPEND known gfx942 gfx1100 gfx1101 gfx1102)
  endif()
  if(hip_version VERSION_GREATER_EQUAL 6.4)
    list(APPEND known gfx1200 gfx1201)
  endif()
  choose_gpu_targets(WAVEBROOK_HIP_TARGETS amd_cards ${known})
  list(TRANSFORM gpu_targets PREPEND --offload-arch= OUTPUT_VARIABLE offload)
  set(gpu_compile ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd
      ${WAVEBROOK_HIPCC} ${offload} -include ${PROJECT_BINARY_DIR}/gpu_targets.h -fPIC -fvisibility=hidden ${WAVEBROOK_WARNINGS})
  file(CONFIGURE OUTPUT gpu_targets.h CONTENT "#define WAVEBROOK_GPU_TARGETS \"${gpu_target_names}\"\n")
  set(gpu_werror -Werror)
  find_library(WAVEBROOK_AMDHIP amdhip64 REQUIRED HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib)
  set(gpu_libraries ${WAVEBROOK_AMDHIP})
elseif(gpu_toolchain STREQUAL emulated AND WAVEBROOK_TESTS)
  include(tests/emulator/Emulator.cmake)
elseif(NOT gpu_toolchain STREQUAL none)
  message(FATAL_ERROR "WAVEBROOK_GPU=${WAVEBROOK_GPU}: use cuda (needs nvcc), hip (needs hipcc) or none")
endif()
if(WAVEBROOK_WERROR)
  list(APPEND gpu_compile ${gpu_werror})
endif()
message(STATUS "GPU toolchain: ${gpu_toolchain} ${gpu_target_names}")

add_custom_target(gpu_objects)

# Compiles the given .cu files into `target`. Does nothing in a build without GPU code.
# The target gpu_objects compiles just those files.
function(wavebrook_gpu_sources target)
  if(gpu_toolchain STREQUAL none)
    target_compile_definitions(${target} PUBLIC WAVEBROOK_HAS_GPU=0)
    return()
  endif()
  foreach(source IN LISTS ARGN)
    string(REPLACE / _ object ${source}.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${gpu_compile} -std=c++20 ${gpu_optimise} -I${PROJECT_SOURCE_DIR} -DWAVEBROOK_HAS_GPU=1
              -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
      DEPENDS ${source}
      DEPFILE ${object}.d
      COMMENT "Building GPU object ${source}"
      VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  add_custom_target(${target}_gpu_objects DEPENDS ${objects})
  add_dependencies(gpu_objects ${target}_gpu_objects)
  target_sources(${target} PRIVATE ${objects})
  target_compile_definitions(${target} PUBLIC WAVEBROOK_HAS_GPU=1)
  target_link_libraries(${target} PRIVATE ${gpu_libraries})
endfunction()
