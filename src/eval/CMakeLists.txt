sigmaslam_module(eval USES data io objects PRIVATE TBB::tbb nlohmann_json::nlohmann_json)
