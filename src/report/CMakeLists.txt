sigmaslam_module(report USES data io volume PRIVATE opencv_imgproc nlohmann_json::nlohmann_json)

# The page carries its script, so the program does.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS scene.js)
file(READ scene.js script)
file(CONFIGURE OUTPUT scene_script.inc CONTENT "R\"script(@script@)script\"\n" @ONLY)
set_source_files_properties(scene.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
