# Each floor may include only those before it.
wavebrook_floor(wavebrook_formats FOLDERS syntax vc2 dirac LINKS wavebrook_kernels)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
target_link_libraries(wavebrook_formats PRIVATE PkgConfig::ISAL)
# See kernels/runtime/portable_math.h.
target_compile_options(wavebrook_formats PRIVATE -ffp-contract=off)
wavebrook_floor(wavebrook_core FOLDERS core filters operations LINKS wavebrook_formats)

# The library's objects, which the Python module shares, and their C interface.
wavebrook_floor(wavebrook_objects FOLDERS library EXCEPT library/c/ LINKS wavebrook_core)
wavebrook_floor(wavebrook_library TYPE SHARED FOLDERS library/c)
target_link_libraries(wavebrook_library PRIVATE wavebrook_objects)
target_include_directories(wavebrook_library PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(wavebrook_library PRIVATE WAVEBROOK_VERSION="${PROJECT_VERSION}")
# oneTBB's threads outlast a dlclose(), so their code must stay loaded.
target_link_options(wavebrook_library PRIVATE -Wl,-z,nodelete -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library/c/exports.map)
set_target_properties(wavebrook_library PROPERTIES
  OUTPUT_NAME wavebrook EXPORT_NAME wavebrook VERSION ${PROJECT_VERSION} SOVERSION 1)

if(WAVEBROOK_PROGRAM OR WAVEBROOK_GSTREAMER)
  pkg_check_modules(SRTP REQUIRED IMPORTED_TARGET libsrtp2)
  wavebrook_floor(wavebrook_rtp FOLDERS rtp LINKS wavebrook_core)
  target_link_libraries(wavebrook_rtp PRIVATE PkgConfig::SRTP)
endif()
if(NOT WAVEBROOK_PROGRAM)
  return()
endif()

pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat libavcodec libavutil libswresample libswscale)
pkg_check_modules(NVCODEC REQUIRED IMPORTED_TARGET ffnvcodec)
wavebrook_floor(wavebrook_media FOLDERS media EXCEPT fast_crc LINKS wavebrook_rtp)
target_link_libraries(wavebrook_media PRIVATE PkgConfig::FFMPEG PkgConfig::ISAL PkgConfig::NVCODEC ${CMAKE_DL_LIBS})
# It replaces a function for the whole process, so only the program links it.
add_library(wavebrook_fast_crc OBJECT media/output/fast_crc.cc)
target_link_libraries(wavebrook_fast_crc PRIVATE PkgConfig::FFMPEG PkgConfig::ISAL ${CMAKE_DL_LIBS})
wavebrook_floor(wavebrook_pipeline FOLDERS pipeline LINKS wavebrook_media)
wavebrook_floor(wavebrook_jobs FOLDERS jobs LINKS wavebrook_pipeline opencv::imgproc)

find_package(CLI11 REQUIRED)
wavebrook_floor(wavebrook_terminal PLAIN FOLDERS terminal LINKS wavebrook_jobs)
target_link_libraries(wavebrook_terminal PRIVATE CLI11::CLI11)
target_compile_definitions(wavebrook_terminal PRIVATE WAVEBROOK_VERSION="${PROJECT_VERSION}")

