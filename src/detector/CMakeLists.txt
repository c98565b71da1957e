sigmaslam_module(detector USES data io inference PRIVATE opencv_imgproc)
