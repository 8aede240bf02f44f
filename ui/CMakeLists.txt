find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED)
find_package(Fontconfig REQUIRED)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui)

wavebrook_floor(wavebrook-viewer GLUE TYPE PROGRAM FOLDERS . LINKS
  wavebrook_options wavebrook_preview PkgConfig::IMGUI glfw OpenGL::GL Fontconfig::Fontconfig ${CMAKE_DL_LIBS})
