find_package(onnxruntime REQUIRED)
sigmaslam_module(inference USES base PRIVATE onnxruntime::onnxruntime)
