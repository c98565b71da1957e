find_package(libdeflate REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(PNG REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(BZip2 REQUIRED)
find_package(zstd REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(SQLITE_LIBRARY sqlite3 REQUIRED)

sigmaslam_module(io USES data
  PRIVATE opencv_imgproc libdeflate::libdeflate_shared libjpeg-turbo::turbojpeg PNG::PNG
          yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json hwy::hwy
          BZip2::BZip2 zstd::libzstd_shared ${ISAL_LIBRARY} ${LZ4_LIBRARY} ${SQLITE_LIBRARY})
include(${PROJECT_SOURCE_DIR}/cmake/schemas.cmake)
sigmaslam_schemas(io)

if(SIGMASLAM_TESTS)
  add_executable(dump_recording ${PROJECT_SOURCE_DIR}/tests/io/tools/dump_recording.cpp)
  target_link_libraries(dump_recording PRIVATE sigmaslam_io libdeflate::libdeflate_shared)
  target_compile_options(dump_recording PRIVATE -O1)
  set_target_properties(dump_recording PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
