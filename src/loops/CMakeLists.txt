sigmaslam_module(loops USES places graph)
