sigmaslam_module(depth USES data PRIVATE opencv_imgproc hwy::hwy)
# The plain per-pixel loops need -O3 to vectorise. Without fused multiply-adds every vector target
# rounds alike.
target_compile_options(sigmaslam_depth PRIVATE $<$<CONFIG:Release>:-O3> -ffp-contract=off -fno-trapping-math)
