include(${PROJECT_SOURCE_DIR}/cmake/schemas.cmake)

sigmaslam_module(objects USES data io
  PRIVATE opencv_imgproc nlohmann_json::nlohmann_json unordered_dense::unordered_dense
  TEST_USES depth)
sigmaslam_schemas(objects)
