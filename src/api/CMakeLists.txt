include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

sigmaslam_module(api SHARED PRIVATE sigmaslam_run TBB::tbb)
add_library(sigmaslam::sigmaslam ALIAS sigmaslam_api)
target_include_directories(sigmaslam_api PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(sigmaslam_api INTERFACE cxx_std_17)
target_link_options(sigmaslam_api PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_source_files_properties(boundary.cpp PROPERTIES
  COMPILE_DEFINITIONS SIGMASLAM_VERSION="${PROJECT_VERSION}")
set_target_properties(sigmaslam_api PROPERTIES
  OUTPUT_NAME sigmaslam EXPORT_NAME sigmaslam
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sigmaslam)
write_basic_package_version_file(sigmaslamConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS sigmaslam_api EXPORT sigmaslam COMPONENT cpp)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE COMPONENT cpp)
install(EXPORT sigmaslam NAMESPACE sigmaslam:: FILE sigmaslamConfig.cmake
  DESTINATION ${config_folder} COMPONENT cpp)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sigmaslamConfigVersion.cmake
  DESTINATION ${config_folder} COMPONENT cpp)

if(SIGMASLAM_TESTS)
  # The library hides it.
  target_sources(test_api PRIVATE inbox.cpp)

  add_executable(live_stress ${PROJECT_SOURCE_DIR}/tests/api/tools/live_stress.cpp)
  target_link_libraries(live_stress PRIVATE sigmaslam::sigmaslam Threads::Threads)
  set_target_properties(live_stress PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
