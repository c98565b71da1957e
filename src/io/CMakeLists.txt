find_package(libdeflate REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(PNG REQUIRED)
find_package(yaml-cpp REQUIRED)

sigmaslam_module(io USES data
  PRIVATE opencv_imgproc libdeflate::libdeflate_shared libjpeg-turbo::turbojpeg PNG::PNG
          yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json hwy::hwy)
