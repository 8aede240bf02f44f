# A plug-in reaches VapourSynth through a table of functions, so it needs only the header.
wavebrook_floor(wavebrook_vapoursynth TYPE MODULE FOLDERS . LINKS wavebrook_library)
target_include_directories(wavebrook_vapoursynth SYSTEM PRIVATE ${WAVEBROOK_VAPOURSYNTH_HEADERS})
set_target_properties(wavebrook_vapoursynth PROPERTIES OUTPUT_NAME vswavebrook
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/vapoursynth INSTALL_RPATH $ORIGIN/..)
install(TARGETS wavebrook_vapoursynth DESTINATION ${CMAKE_INSTALL_LIBDIR}/vapoursynth)
