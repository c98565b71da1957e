sigmaslam_module(pipeline USES odometry depth submaps objects PRIVATE TBB::tbb)
