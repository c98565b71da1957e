find_package(Ceres REQUIRED)
sigmaslam_module(adjustment USES window PRIVATE Ceres::ceres)
