sigmaslam_module(eval USES data io PRIVATE TBB::tbb)
