sigmaslam_module(pipeline USES odometry loops store adjustment depth submaps objects detector
  PRIVATE TBB::tbb)
