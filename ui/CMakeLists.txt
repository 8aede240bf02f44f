find_package(glfw3 REQUIRED)
find_package(OpenGL REQUIRED)
find_package(Fontconfig REQUIRED)
pkg_check_modules(IMGUI REQUIRED IMPORTED_TARGET imgui)

add_executable(wavebrook-viewer
  canvas.cc
  file_dialog.cc
  main.cc
  overlays.cc
  session.cc
  settings.cc
  sidebar.cc
  status.cc
  theme.cc
  timeline.cc
  view_bar.cc
  viewer.cc
  widgets.cc
  window.cc)
target_link_libraries(wavebrook-viewer PRIVATE
  wavebrook_options wavebrook_preview PkgConfig::IMGUI glfw OpenGL::GL Fontconfig::Fontconfig ${CMAKE_DL_LIBS})
# All of it reads the same long headers.
set_target_properties(wavebrook-viewer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
target_compile_options(wavebrook-viewer PRIVATE $<$<CONFIG:Release>:-O1>)
