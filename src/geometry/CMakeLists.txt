sigmaslam_module(geometry USES base PUBLIC Eigen3::Eigen Sophus::Sophus opencv_core)
target_compile_definitions(sigmaslam_geometry PUBLIC SOPHUS_DISABLE_ENSURES)
