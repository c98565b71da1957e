sigmaslam_module(tracking USES vision solver)
