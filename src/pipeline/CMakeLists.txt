sigmaslam_module(pipeline USES odometry loops adjustment depth submaps objects detector PRIVATE TBB::tbb)
