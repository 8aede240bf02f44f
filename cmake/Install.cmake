# What `cmake --install` and `cpack` give.
include(CMakePackageConfigHelpers)

set(generated ${PROJECT_BINARY_DIR}/generated)
if(WAVEBROOK_PROGRAM)
  add_custom_command(
    OUTPUT ${generated}/wavebrook.1 ${generated}/wavebrook
    COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
    COMMAND wavebrook generate man > ${generated}/wavebrook.1
    COMMAND wavebrook generate bash > ${generated}/wavebrook
    DEPENDS wavebrook
    COMMENT "Generating the manual page and the shell completion")
  add_custom_target(manual ALL DEPENDS ${generated}/wavebrook.1)

  install(TARGETS wavebrook)
  install(PROGRAMS scripts/slurm-encode TYPE BIN RENAME wavebrook-slurm-encode)
  install(FILES ${generated}/wavebrook.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${generated}/wavebrook DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES assets/cockatoo-720p.mp4 assets/cockatoo-720p.NOTICE DESTINATION ${CMAKE_INSTALL_DATADIR}/wavebrook)
endif()
set(documents ${CMAKE_INSTALL_DATADIR}/doc/wavebrook)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs examples DESTINATION ${documents})
if(WAVEBROOK_VIEWER)
  install(TARGETS wavebrook-viewer)
  install(FILES ui/wavebrook-viewer.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES assets/wavebrook.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
endif()

install(TARGETS wavebrook_library EXPORT Wavebrook)
install(DIRECTORY codec/include/ TYPE INCLUDE)
set(package_files ${CMAKE_INSTALL_LIBDIR}/cmake/Wavebrook)
install(EXPORT Wavebrook NAMESPACE Wavebrook:: FILE WavebrookConfig.cmake DESTINATION ${package_files})
write_basic_package_version_file(${generated}/WavebrookConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/WavebrookConfigVersion.cmake DESTINATION ${package_files})
# Relative to the file itself, so that it holds under any prefix.
file(RELATIVE_PATH headers_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/wavebrook.pc.in ${generated}/wavebrook.pc @ONLY)
install(FILES ${generated}/wavebrook.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME wavebrook)
set(CPACK_PACKAGE_CONTACT "The Wavebrook project")
set(CPACK_PACKAGE_DESCRIPTION "A transcoder, a desktop viewer, a C library, a Python package and a GStreamer plugin, on a GPU or on CPU vectors.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-inter)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, slurm-client, python3-numpy, gstreamer1.0-tools")
include(CPack)
