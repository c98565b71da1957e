#include <gmock/gmock.h>
#include <yaml-cpp/yaml.h>

#include "base/error.h"
#include "io/nav2.h"
#include "io/ply.h"
#include "support/files.h"

namespace sigmaslam {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

Mesh square() {
  return {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0.5F}},
          {{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {10, 13, 26}},
          {{0, 1, 2}, {0, 2, 3}}};
}

Mesh parsed(const std::string& bytes) { return read_ply(test::TempDir().write("mesh.ply", bytes)); }

TEST(Ply, KeepsAMeshWithAndWithoutColours) {
  Mesh mesh = square();
  for (int pass = 0; pass < 2; ++pass) {
    const Mesh copy = parsed(ply_bytes(mesh));
    EXPECT_EQ(copy.vertices, mesh.vertices);
    EXPECT_EQ(copy.colours, mesh.colours);
    EXPECT_EQ(copy.triangles, mesh.triangles);
    mesh.colours.clear();
  }
  EXPECT_TRUE(parsed(ply_bytes({})).vertices.empty());
}

TEST(Ply, ReadsTextWithPolygonsAndOtherProperties) {
  const Mesh mesh = parsed(
      "ply\r\nformat ascii 1.0\r\ncomment a scan\r\nelement vertex 4\r\nproperty float quality\r\n"
      "property double x\r\nproperty double y\r\nproperty double z\r\nelement face 1\r\n"
      "property list uint8 int32 vertex_index\r\nproperty list uchar float texcoord\r\n"
      "end_header\r\n9 0 0 0\r\n9 1 0 0\r\n9 1 1 0\r\n9 0 1 5e-1\r\n4 0 1 2 3 2 0.5 0.5\r\n");
  EXPECT_EQ(mesh.vertices, square().vertices);
  EXPECT_EQ(mesh.triangles, square().triangles);
}

TEST(Ply, ReadsABigEndianPointCloud) {
  const Mesh mesh = parsed(
      "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty float x\nproperty short y\n"
      "property char z\nend_header\n\x3f\x80\0\0\x01\x02\xff"s);
  EXPECT_THAT(mesh.vertices, testing::ElementsAre(Eigen::Vector3f(1, 258, -1)));
}

TEST(Ply, NamesWhatIsWrong) {
  const auto refuses = [](const std::string& bytes, const char* cause) {
    EXPECT_THAT([&] { parsed(bytes); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  const std::string good = ply_bytes(square());
  refuses("solid cube\n", "not a PLY file");
  refuses(good.substr(0, good.size() - 1), "ends before");
  refuses("ply\nformat ascii 1.0\nelement vertex 99999999999\nend_header\n", "ends before");
  Mesh bad = square();
  bad.triangles[1][2] = 4;
  refuses(ply_bytes(bad), "names no vertex");
  bad.vertices[2].x() = NAN;
  refuses(ply_bytes(bad), "vertex 2 is not finite");
}

// Reads the pair of files by the rule of Nav2's map server in trinary mode.
TEST(Nav2, AMapServerReadsBackEachCell) {
  using enum Occupancy;
  const FloorGrid grid{
      3, 2, 0.05, {-1.5, 2.25}, 0, {kFree, kOccupied, kUnknown, kUnknown, kFree, kFree}};
  const YAML::Node yaml = YAML::Load(nav2_yaml(grid));
  EXPECT_EQ(yaml["image"].as<std::string>(), "map.pgm");
  EXPECT_EQ(yaml["resolution"].as<double>(), 0.05);
  EXPECT_THAT(yaml["origin"].as<std::vector<double>>(), testing::ElementsAre(-1.5, 2.25, 0));

  const std::string pgm = nav2_pgm(grid);
  const std::string header = "P5\n3 2\n255\n";
  ASSERT_THAT(pgm, testing::StartsWith(header));
  ASSERT_EQ(pgm.size(), header.size() + 6);
  for (int i = 0; i < 6; ++i) {
    const double darkness = 1 - static_cast<std::uint8_t>(pgm[header.size() + i]) / 255.0;
    const Occupancy cell = darkness > yaml["occupied_thresh"].as<double>() ? kOccupied
                           : darkness < yaml["free_thresh"].as<double>()   ? kFree
                                                                           : kUnknown;
    EXPECT_EQ(cell, grid.cells[(1 - i / 3) * 3 + i % 3]);
  }
}

}  // namespace
}  // namespace sigmaslam
