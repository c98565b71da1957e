#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <vector>

namespace sigmaslam {

struct Mesh {
  std::vector<Eigen::Vector3f> vertices;                // m
  std::vector<std::array<std::uint8_t, 3>> colours;     // RGB for each vertex, or empty
  std::vector<std::array<std::uint32_t, 3>> triangles;  // counter-clockwise seen from free space
};

}  // namespace sigmaslam
