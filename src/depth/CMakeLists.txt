sigmaslam_module(depth USES data inference PRIVATE opencv_imgproc hwy::hwy)
# The plain per-pixel loops need -O3 to vectorise. Without fused multiply-adds every vector target
# rounds alike.
target_compile_options(sigmaslam_depth PRIVATE $<$<CONFIG:Release>:-O3> -ffp-contract=off -fno-trapping-math)

set(weights ${PROJECT_SOURCE_DIR}/weights)
set_source_files_properties(weights.cpp PROPERTIES
  COMPILE_DEFINITIONS SIGMASLAM_WEIGHTS="${weights}"
  OBJECT_DEPENDS "${weights}/stereo.onnx;${weights}/multi_view.onnx")
