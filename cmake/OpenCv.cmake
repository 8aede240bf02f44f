# Debian's packages of single OpenCV modules have no CMake files, and the whole is 100 packages more.
find_path(WAVEBROOK_OPENCV_HEADERS opencv2/imgproc.hpp PATH_SUFFIXES opencv4 REQUIRED)

function(wavebrook_opencv_module name)
  find_library(WAVEBROOK_OPENCV_${name} opencv_${name} REQUIRED)
  add_library(opencv::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(opencv::${name} INTERFACE ${WAVEBROOK_OPENCV_HEADERS})
  target_link_libraries(opencv::${name} INTERFACE ${WAVEBROOK_OPENCV_${name}} ${ARGN})
endfunction()

wavebrook_opencv_module(core)
wavebrook_opencv_module(imgproc opencv::core)
