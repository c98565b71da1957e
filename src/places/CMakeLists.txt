sigmaslam_module(places USES tracking io PRIVATE opencv_imgproc TEST_USES sim)
