sigmaslam_module(places USES tracking PRIVATE opencv_imgproc TEST_USES sim)
