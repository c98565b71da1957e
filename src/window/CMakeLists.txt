sigmaslam_module(window USES imu solver)
