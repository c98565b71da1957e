sigmaslam_module(objects USES data io
  PRIVATE nlohmann_json::nlohmann_json unordered_dense::unordered_dense
  TEST_USES depth)
