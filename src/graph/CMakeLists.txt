find_package(Ceres 2.2 REQUIRED)
sigmaslam_module(graph USES data PRIVATE Ceres::ceres)
