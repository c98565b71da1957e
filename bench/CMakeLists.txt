# bench/NAME.cpp becomes build/bench/bench_NAME, which only `--target bench_NAME` builds.
list(TRANSFORM module_lists REPLACE ".*/([^/]+)/CMakeLists.txt" "sigmaslam_\\1" OUTPUT_VARIABLE modules)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE ${modules} opencv_imgproc TBB::tbb)
endforeach()

target_link_libraries(bench_integration PRIVATE opencv_calib3d)
target_link_libraries(bench_yardstick PRIVATE opencv_calib3d)
