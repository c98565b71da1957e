#include <opencv2/core.hpp>

#include "base/error.h"
#include "base/random.h"
#include "graph/paths.h"
#include "io/files.h"
#include "store/container.h"
#include "store/map_file.h"
#include "store/map_index.h"
#include "store/merge.h"
#include "store/run_name.h"
#include "support/files.h"

namespace sigmaslam {
namespace {

constexpr KeyframeId kKeyframes = 40;

Pose along_corridor(KeyframeId id) { return Pose::transX(0.25 * static_cast<double>(id)); }

/// Ten metres of corridor with a place at every fourth keyframe, tied to the start of `map`.
RunChart corridor(RunId run, const StoredMap& map = {}) {
  const Camera camera({32, 24, 30, 30, 16, 12});
  RunChart chart{{.id = run, .rig = {{{"cam0", camera}}, RigImu()}}, {map.graph.poses}};
  Random random(run);
  cv::Mat1b picture(24, 32);
  for (std::uint8_t& pixel : picture) pixel = random.below(256);
  const Glance glance{std::make_shared<const std::vector<Camera>>(1, camera), {Pose()}, {picture}};
  const Mat6 covariance = 1e-6 * Mat6::Identity();
  for (KeyframeId id = 0; id < kKeyframes; ++id) {
    chart.graph.poses[id] = along_corridor(id);
    chart.stamps[id] = id * kSecond;
    chart.trajectory.push_back({id * kSecond, along_corridor(id) * Pose::rotZ(0.1)});
    if (id > 0) chart.graph.edges.push_back({id, id - 1, {}, covariance});
    if (id % 4 == 0) chart.places.push_back(Place::of(id, glance, {{0, 0, {9, 7}, 0.5F, 1e-4F}}));
  }
  if (!map.runs.empty()) {
    chart.graph.edges.push_back({0, map.graph.poses.begin()->first, {}, covariance});
  }
  return chart;
}

class StoreTest : public testing::Test {
 protected:
  StoredMap extended(StoredMap map, RunId run) {
    map.add(corridor(run, map));
    map.compact();
    write_map(file, map);
    return read_map(file);
  }

  /// Why these bytes are refused.
  std::string refusal(const std::string& bytes) {
    try {
      read_map(folder.write("bad.sigmap", bytes));
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  }

  test::TempDir folder;
  std::filesystem::path file = folder.path() / "map.sigmap";
};

TEST_F(StoreTest, AMapComesBackAsItWasAndSavesToTheSameBytes) {
  StoredMap map;
  map.add(corridor(1));
  map.dense = {{{{7}, "head", Blob("cells")}}, MapPart{{3, 8}, "objects"}};
  map.compact();
  write_map(file, map);
  StoredMap loaded = read_map(file);
  EXPECT_EQ(loaded.graph.poses.size(), kKeyframes / 4 + 2);
  EXPECT_EQ(loaded.graph.poses.rbegin()->first, -1);
  const MapPart& submap = loaded.dense.submaps.at(0);
  EXPECT_EQ(loaded.graph.poses.at(submap.anchors.at(0)).matrix(), along_corridor(7).matrix());
  EXPECT_EQ(cv::norm(loaded.places[3].glance().pictures[0], map.places[3].glance().pictures[0]), 0);
  const Trajectory poses = loaded.trajectory(loaded.runs[0]);
  ASSERT_EQ(poses.size(), kKeyframes);
  EXPECT_LT(difference(poses[22].world_from_body, along_corridor(22) * Pose::rotZ(0.1)).norm(),
            1e-12);

  const std::string bytes = read_file(file);
  loaded.compact();
  write_map(file, loaded);
  EXPECT_EQ(read_file(file), bytes);
  std::filesystem::remove(file);
  EXPECT_EQ(submap.body.bytes(), "cells");
}

TEST_F(StoreTest, ThinningKeepsTheUncertaintyBetweenKeyframes) {
  StoredMap map;
  map.add(corridor(1));
  const auto end_to_end = [&] {
    const FitEdges edges{map.graph.edges};
    return Paths(edges.relations(), {{0, Pose()}}).to(36).relation.covariance;
  };
  const Mat6 before = end_to_end();
  map.compact();
  EXPECT_EQ(map.graph.edges.size(), kKeyframes / 4 - 1);
  EXPECT_TRUE(end_to_end().isApprox(before, 1e-9));
}

TEST_F(StoreTest, AMapStopsGrowingWhenTheSameGroundIsCoveredAgain) {
  StoredMap map;
  for (RunId run = 1; run <= 5; ++run) map = extended(map, run);
  const StoredMap after_five = map;
  for (RunId run = 6; run <= 20; ++run) map = extended(map, run);
  EXPECT_EQ(map.places.size(), after_five.places.size());
  EXPECT_EQ(map.graph.poses.size(), after_five.graph.poses.size());
  EXPECT_LE(map.graph.edges.size(), after_five.graph.edges.size());
  EXPECT_EQ(map.origins.at(map.places.front().keyframe).run, 1);
  EXPECT_EQ(map.origins.at(map.places.back().keyframe).run, 20);
  const Trajectory old = map.trajectory(map.runs[5]);
  EXPECT_LT((old.at(22).world_from_body.translation() - along_corridor(22).translation()).norm(),
            1e-9);
}

TEST_F(StoreTest, RelativesCountWhatTheyShareOnce) {
  using Fate = JoinedMaps::Fate;
  const StoredMap parent = extended({}, 1);
  const StoredMap child = extended(parent, 2);
  const JoinedMaps family = join_maps({parent, child, extended(parent, 3), child, extended({}, 4)});
  std::vector<Fate> fates;
  fates.reserve(family.sources.size());
  for (const auto& source : family.sources) fates.push_back(source.fate);
  EXPECT_EQ(fates, (std::vector{Fate::kContained, Fate::kJoined, Fate::kJoined, Fate::kContained,
                                Fate::kApart}));
  EXPECT_EQ(family.map.runs.size(), 3);
  EXPECT_EQ(family.map.places.size(), 3 * parent.places.size());
  EXPECT_EQ(family.map.graph.edges.size(), family.map.graph.poses.size() - 1);
}

TEST_F(StoreTest, AnyCutOrChangedByteIsRefused) {
  extended({}, 1);
  const std::string bytes = read_file(file);
  for (std::size_t at = 0; at < bytes.size(); at += at < 120 || at + 120 > bytes.size() ? 1 : 97) {
    EXPECT_NE(refusal(bytes.substr(0, at)).find("cut short"), std::string::npos) << at;
    std::string changed = bytes;
    changed[at] ^= 0x10;
    EXPECT_NE(refusal(changed).find("bad.sigmap"), std::string::npos) << at;
  }
  EXPECT_NE(refusal(bytes + "\n"), "");
}

TEST_F(StoreTest, ABadIndexWithRightChecksumsIsRefusedOrHarmless) {
  const std::vector<Blob> rows = encode_map(extended({}, 1));
  const std::string index = rows[0].bytes();
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string changed = index;
    changed[random.below(static_cast<int>(index.size()))] = static_cast<char>(random.below(256));
    try {
      StoredMap map = decode_map([&](std::uint64_t id) {
        return id == 0 ? Blob(changed) : id < rows.size() ? rows[id] : Blob();
      });
      for (const Place& place : map.places) EXPECT_EQ(place.glance().pictures.size(), 1);
      map.compact();
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

TEST_F(StoreTest, AMapThatWouldNotOpenReplacesNone) {
  StoredMap map = extended({}, 1);
  const std::string bytes = read_file(file);
  map.graph.poses.at(-1).translation().x() = NAN;
  EXPECT_THROW(write_map(file, map), std::runtime_error);
  EXPECT_EQ(read_file(file), bytes);
}

TEST_F(StoreTest, AMapThatIsWrittenOverInUseGivesNothingOfTheOther) {
  extended({}, 2);
  const std::string other = read_file(file);
  const StoredMap map = extended({}, 1);
  folder.write(file.filename(), other);
  EXPECT_THROW(write_map(folder.path() / "copy.sigmap", map), InputError);
}

TEST(RunName, TellsApartRunsThatLeaveOneDock) {
  const auto name_of = [](std::initializer_list<int> greys) {
    RunName name;
    for (const int grey : greys) name.add({0, {{cv::Mat1b(4, 4, grey)}}});
    return name;
  };
  const RunId first = name_of({10, 11, 50}).id();
  EXPECT_EQ(name_of({10, 11, 50, 200}).id(), first);
  EXPECT_NE(name_of({10, 11, 60}).id(), first);
  RunName replay = name_of({10, 11});
  replay.settle(std::vector{MapRun{first}});
  EXPECT_EQ(replay.id(), first);
}

}  // namespace
}  // namespace sigmaslam
