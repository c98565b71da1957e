sigmaslam_module(vision USES geometry PRIVATE opencv_imgproc hwy::hwy)
