sigmaslam_module(run USES check pipeline io report)
