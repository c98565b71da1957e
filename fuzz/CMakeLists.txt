# The readers alone, under libFuzzer, ASan and UBSan. fuzz/run builds this with Clang.
cmake_minimum_required(VERSION 3.25)
project(sigmaslam_fuzz LANGUAGES CXX)

set(PROJECT_SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/..)
include(../cmake/toolchain.cmake)
include(../cmake/modules.cmake)

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS")
set(checks address,undefined,float-cast-overflow)
add_compile_options(-fsanitize=fuzzer-no-link,${checks} -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,${checks})

foreach(package Eigen3 Sophus fmt OpenCV hwy nlohmann_json libdeflate)
  find_package(${package} REQUIRED CONFIG)
endforeach()
foreach(module base geometry data io)
  add_subdirectory(../src/${module} ${module})
endforeach()

foreach(target text bag message)
  add_executable(fuzz_${target} ${target}.cpp)
  target_link_libraries(fuzz_${target} PRIVATE sigmaslam_io libdeflate::libdeflate_shared)
endforeach()
