# Makes the depth networks' examples with the product's own matchers, for train_depth.py.
add_executable(make_depth_data make_depth_data.cpp depth_scenes.cpp)
target_link_libraries(make_depth_data PRIVATE
  sigmaslam_depth sigmaslam_sim sigmaslam_io opencv_imgproc TBB::tbb)
