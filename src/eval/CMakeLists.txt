find_package(embree 4 REQUIRED)

sigmaslam_module(eval USES data io objects PRIVATE embree TBB::tbb nlohmann_json::nlohmann_json)
