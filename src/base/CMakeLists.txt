sigmaslam_module(base PUBLIC fmt::fmt)
