add_executable(wavebrook-sharpen main.cc sharpen_reference.cc sharpen_cpu.cc)
wavebrook_gpu_sources(wavebrook-sharpen sharpen_gpu.cu)
target_link_libraries(wavebrook-sharpen PRIVATE wavebrook_commands)
# Highway includes sharpen_cpu.cc once for each instruction set.
set_target_properties(wavebrook-sharpen PROPERTIES UNITY_BUILD OFF)
