sigmaslam_module(report USES data io PRIVATE opencv_imgproc nlohmann_json::nlohmann_json)
