# Debian's, as that is the one with NumPy from scripts/setup. pip gives its own.
set(Python3_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python to build the module for")
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
find_path(PYBIND11_INCLUDE_DIR pybind11/pybind11.h REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/wavebrook)
wavebrook_floor(wavebrook_python TYPE MODULE FOLDERS native LINKS wavebrook_jobs wavebrook_objects Python3::Module)
target_include_directories(wavebrook_python SYSTEM PRIVATE ${PYBIND11_INCLUDE_DIR} ${DLPACK_INCLUDE_DIR})
target_compile_definitions(wavebrook_python PRIVATE WAVEBROOK_VERSION="${PROJECT_VERSION}")
# Its copy of the GPU's runtime must not meet PyTorch's.
target_link_options(wavebrook_python PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(wavebrook_python PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .${Python3_SOABI}.so LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB sources CONFIGURE_DEPENDS wavebrook/*.py wavebrook/*.pyi wavebrook/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source ${sources})
  configure_file(${source} ${package}/ COPYONLY)
endforeach()

set(WAVEBROOK_PYTHON_FOLDER lib/python3/dist-packages CACHE STRING "Where below the prefix the Python package goes")
install(TARGETS wavebrook_python DESTINATION ${WAVEBROOK_PYTHON_FOLDER}/wavebrook)
install(FILES ${sources} DESTINATION ${WAVEBROOK_PYTHON_FOLDER}/wavebrook)
