sigmaslam_module(solver USES data PRIVATE hwy::hwy)
