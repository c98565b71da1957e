sigmaslam_module(run USES pipeline io report)
