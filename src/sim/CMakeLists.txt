find_package(embree 4 REQUIRED)

sigmaslam_module(sim USES data io PRIVATE embree TBB::tbb opencv_imgproc nlohmann_json::nlohmann_json)
