sigmaslam_module(volume USES data
  PUBLIC unordered_dense::unordered_dense
  PRIVATE opencv_imgproc hwy::hwy TBB::tbb
  TEST_USES io)
if(TARGET test_volume)
  find_package(octomap REQUIRED)
  target_link_libraries(test_volume PRIVATE octomap)
endif()
