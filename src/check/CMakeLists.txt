sigmaslam_module(check USES io vision PRIVATE opencv_imgproc TEST_USES sim depth)
