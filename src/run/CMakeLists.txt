sigmaslam_module(run USES check pipeline io report store PRIVATE nlohmann_json::nlohmann_json)
