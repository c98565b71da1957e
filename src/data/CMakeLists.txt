sigmaslam_module(data USES geometry)
