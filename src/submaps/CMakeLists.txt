sigmaslam_module(submaps USES volume)
if(TARGET test_submaps)
  target_link_libraries(test_submaps PRIVATE TBB::tbb)
endif()
