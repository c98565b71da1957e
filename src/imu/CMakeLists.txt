sigmaslam_module(imu USES data)
