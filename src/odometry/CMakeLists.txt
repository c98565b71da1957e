sigmaslam_module(odometry USES tracking window TEST_USES sim eval)
