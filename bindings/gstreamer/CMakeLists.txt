pkg_check_modules(GSTREAMER REQUIRED IMPORTED_TARGET gstreamer-video-1.0 gstreamer-base-1.0 gstreamer-rtp-1.0)
wavebrook_floor(wavebrook_gstreamer TYPE MODULE FOLDERS . LINKS wavebrook_library wavebrook_rtp PkgConfig::GSTREAMER)
target_include_directories(wavebrook_gstreamer PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(wavebrook_gstreamer PRIVATE WAVEBROOK_VERSION="${PROJECT_VERSION}")

# GStreamer's own folder may be below that of the architecture, where ours is not.
pkg_get_variable(plugins gstreamer-1.0 pluginsdir)
pkg_get_variable(prefix gstreamer-1.0 prefix)
file(RELATIVE_PATH plugins ${prefix} ${plugins})
file(RELATIVE_PATH library_from_plugins ${CMAKE_INSTALL_PREFIX}/${plugins} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(wavebrook_gstreamer PROPERTIES OUTPUT_NAME gstwavebrook
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gstreamer INSTALL_RPATH $ORIGIN/${library_from_plugins})
install(TARGETS wavebrook_gstreamer DESTINATION ${plugins})
