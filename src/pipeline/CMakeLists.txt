sigmaslam_module(pipeline USES odometry loops depth submaps objects PRIVATE TBB::tbb)
