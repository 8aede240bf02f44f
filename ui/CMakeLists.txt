find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED)
find_package(Fontconfig REQUIRED)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui)

wavebrook_floor(wavebrook_engine FOLDERS engine LINKS wavebrook_jobs)
wavebrook_floor(wavebrook-viewer TYPE PROGRAM FOLDERS . EXCEPT /engine/[a-z_]+.cc$ LINKS
  wavebrook_engine wavebrook_terminal PkgConfig::IMGUI glfw OpenGL::GL Fontconfig::Fontconfig ${CMAKE_DL_LIBS})
