find_package(nlohmann_json REQUIRED)

wavebrook_floor(wavebrook_bench FOLDERS bench LINKS wavebrook_jobs)
wavebrook_floor(wavebrook_commands PLAIN FOLDERS commands output LINKS wavebrook_bench wavebrook_terminal nlohmann_json::nlohmann_json)

add_executable(wavebrook main.cc quiet_blas.cc)
target_link_libraries(wavebrook PRIVATE wavebrook_commands wavebrook_fast_crc)
