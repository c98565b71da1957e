cmake_minimum_required(VERSION 3.25)
project(sigmaslam VERSION 0.1.0 LANGUAGES CXX)

option(SIGMASLAM_TESTS "Build the tests" ON)
option(SIGMASLAM_PYTHON "Build the Python package" ON)

include(cmake/toolchain.cmake)
include(cmake/modules.cmake)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Sophus REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core imgproc)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(unordered_dense REQUIRED)

if(SIGMASLAM_TESTS)
  find_package(GTest REQUIRED)
  add_subdirectory(tests/support)
endif()

file(GLOB module_lists CONFIGURE_DEPENDS src/*/CMakeLists.txt)
foreach(module_list IN LISTS module_lists)
  get_filename_component(module_dir ${module_list} DIRECTORY)
  add_subdirectory(${module_dir})
endforeach()
# The programs below link the modules themselves, not the shared library.
list(FILTER module_lists EXCLUDE REGEX "/api/CMakeLists.txt$")
add_subdirectory(apps/cli)
add_subdirectory(bench)
add_subdirectory(training)
if(SIGMASLAM_PYTHON)
  add_subdirectory(python)
endif()

# These two use the public library.
target_link_libraries(bench_live PRIVATE sigmaslam::sigmaslam Threads::Threads)
add_executable(bench_example EXCLUDE_FROM_ALL examples/cpp/example.cpp)
target_link_libraries(bench_example PRIVATE sigmaslam::sigmaslam)
set_target_properties(bench_example PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
