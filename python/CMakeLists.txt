find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# build/python can be put on PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/sigmaslam)
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS sigmaslam/*.py sigmaslam/*.pyi sigmaslam/py.typed)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(sigmaslam_python NB_SUPPRESS_WARNINGS ${sources})
sigmaslam_unite(sigmaslam_python)
target_link_libraries(sigmaslam_python PRIVATE sigmaslam::sigmaslam)
set_target_properties(sigmaslam_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

if(NOT SKBUILD)
  set(site_packages lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
  set_property(TARGET sigmaslam_python PROPERTY INSTALL_RPATH $ORIGIN/../../..)
  install(TARGETS sigmaslam_python DESTINATION ${site_packages}/sigmaslam COMPONENT python)
  install(FILES ${files} DESTINATION ${site_packages}/sigmaslam COMPONENT python)
  return()
endif()

# A wheel holds the program and every library, and no links.
set_property(TARGET sigmaslam_api PROPERTY VERSION)
set_property(TARGET sigmaslam_api PROPERTY SOVERSION)
set_property(TARGET sigmaslam_python PROPERTY INSTALL_RPATH $ORIGIN/lib)
install(TARGETS sigmaslam_python DESTINATION sigmaslam COMPONENT wheel)
install(TARGETS sigmaslam_api DESTINATION sigmaslam/lib COMPONENT wheel)
install(TARGETS sigmaslam DESTINATION sigmaslam/bin COMPONENT wheel)
install(FILES ${files} DESTINATION sigmaslam COMPONENT wheel)
install(FILES ${PROJECT_SOURCE_DIR}/packaging/sigmaslam_program.py DESTINATION . COMPONENT wheel)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${Python_EXECUTABLE}\"
  \"${PROJECT_SOURCE_DIR}/packaging/bundle_libraries.py\" \"\${CMAKE_INSTALL_PREFIX}/sigmaslam\")"
  COMPONENT wheel)
