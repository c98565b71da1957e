sigmaslam_module(volume USES data
  PUBLIC unordered_dense::unordered_dense
  PRIVATE opencv_imgproc hwy::hwy TBB::tbb)
