find_package(CLI11 REQUIRED)
find_package(indicators REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(sigmaslam ${sources})
list(TRANSFORM module_lists REPLACE ".*/([^/]+)/CMakeLists.txt" "sigmaslam_\\1" OUTPUT_VARIABLE modules)
target_link_libraries(sigmaslam PRIVATE ${modules} CLI11::CLI11 indicators::indicators TBB::tbb)
target_compile_definitions(sigmaslam PRIVATE SIGMASLAM_VERSION="${PROJECT_VERSION}")
set_target_properties(sigmaslam PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
