sigmaslam_module(submaps USES volume)
