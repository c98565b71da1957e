sigmaslam_module(base PUBLIC fmt::fmt PRIVATE TBB::tbb)
