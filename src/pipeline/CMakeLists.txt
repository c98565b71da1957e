sigmaslam_module(pipeline USES odometry loops adjustment depth submaps objects PRIVATE TBB::tbb)
