# Against an installed Wavebrook: cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(WavebrookExamples LANGUAGES C)

find_package(Wavebrook 0.1 REQUIRED)
add_executable(stream stream.c)
target_link_libraries(stream PRIVATE Wavebrook::wavebrook)
