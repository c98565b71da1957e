#include <gtest/gtest.h>

#include <Eigen/LU>
#include <bit>
#include <ctime>
#include <map>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "base/random.h"
#include "io/recording.h"
#include "io/trajectory_file.h"
#include "places/glancer.h"
#include "places/places.h"
#include "places/verification.h"
#include "sim/simulation.h"
#include "support/files.h"
#include "tracking/tracker.h"

namespace sigmaslam {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

/// The landmarks that one stereo pair gives, in the body's frame.
KeyframeRecord record_of(const Rig& rig, const Frame& frame) {
  constexpr double kDisparitySigma = 0.25;  // px
  const Mounting mounting(rig);
  Tracker tracker(rig, 240, 0);
  tracker.set_frame(frame);
  const KeyframeSightings made = tracker.make_keyframe(mounting.viewpoints(Pose()), {});
  const auto& cameras = mounting.imu_from_cameras;
  const double sigma = kDisparitySigma / rig.cameras[0].model.intrinsics().fx /
                       (cameras[0].translation() - cameras[1].translation()).norm();
  KeyframeRecord record{.stamp = frame.stamp, .body_from_cameras = cameras};
  std::map<LandmarkId, std::vector<Measurement>> pixels;
  for (const Sighting& sighting : made.sightings) {
    if (sighting.measurement.kind != Measurement::Kind::kPixel) continue;
    pixels[sighting.landmark].push_back(sighting.measurement);
  }
  for (MapPoint landmark : made.new_landmarks) {
    landmark.covariance(2, 2) = sigma * sigma;
    const std::vector<Measurement>& seen = pixels.at(landmark.id);
    if (seen.size() == 2) record.points.push_back({landmark, seen[0].camera, seen[0].value});
  }
  return record;
}

Glance glance_of(const Rig& rig, const Frame& frame) {
  return Glancer(rig).glance_at({.body_from_cameras = Mounting(rig).imu_from_cameras}, frame);
}

Place place_of(KeyframeId keyframe, const Rig& rig, const Frame& frame) {
  return Place::of(keyframe, glance_of(rig, frame),
                   Glancer(rig).usable_points(record_of(rig, frame)));
}

bool is_within(const Pose& a, const Pose& b, double metres, double degrees) {
  const Vec6 apart = difference(a, b);
  return apart.head<3>().norm() < metres && apart.tail<3>().norm() < degrees * kDegree;
}

Descriptor random_descriptor(Random& random) {
  Descriptor descriptor{};
  for (int bit = 0; bit < 256; ++bit) {
    descriptor[bit / 64] |= std::uint64_t{random.chance(0.5)} << (bit % 64);
  }
  return descriptor;
}

TEST(Descriptor, DistanceCountsTheBitsThatDiffer) {
  Random random(1);
  for (int i = 0; i < 100; ++i) {
    const Descriptor a = random_descriptor(random);
    const Descriptor b = random_descriptor(random);
    int bits = 0;
    for (std::size_t word = 0; word < a.size(); ++word) bits += std::popcount(a[word] ^ b[word]);
    EXPECT_EQ(hamming_distance(a, b), bits);
    EXPECT_EQ(hamming_distance(a, {~a[0], ~a[1], ~a[2], ~a[3]}), 256);
  }
}

TEST(DescriptorIndex, FindsMostNeighboursAmongFewComparisons) {
  Random random(2);
  DescriptorIndex index;
  for (int i = 0; i < 20'000; ++i) index.add(random_descriptor(random));
  for (int i = 0; i < 100; ++i) index.add({});  // more of one look than a leaf holds
  std::vector<DescriptorIndex::Hit> hits;
  int found = 0;
  for (int entry = 0; entry < 200; ++entry) {
    Descriptor query = index[entry];
    for (int i = 0; i < 25; ++i) query[random.below(4)] ^= std::uint64_t{1} << random.below(64);
    index.search(query, 256, hits);
    EXPECT_LE(hits.size(), 120);
    found += std::ranges::count(hits, entry, &DescriptorIndex::Hit::entry) > 0 ? 1 : 0;
  }
  EXPECT_GT(found, 180);
}

class PlacesTest : public testing::Test {
 protected:
  PlacesTest() { cv::setNumThreads(0); }

  /// Remembers the first frame of `before`, and looks for it in a frame of `after`.
  static std::optional<PlaceMatch> revisit(const Simulation& before, const Simulation& after,
                                           std::size_t index) {
    Places places;
    places.add(place_of(0, before.rig(), before.render(0).frame));
    const Glance glance = glance_of(after.rig(), after.render(index).frame);
    return verify_place(places.all()[0], glance, places.features_of(glance));
  }
};

TEST_F(PlacesTest, PoseIsWithinItsCovarianceOnAnyRig) {
  for (const std::string rig : {"stereo", "fisheye-imu"}) {
    const Simulation simulation({.duration = 1, .rig = rig, .colour = false, .rest = 0});
    const auto match = revisit(simulation, simulation, 8);
    ASSERT_TRUE(match) << rig;
    const auto pose = [&](std::size_t index) {
      return simulation.state_at(simulation.frame_stamps()[index]).world_from_body;
    };
    const Pose truth = pose(0).inverse() * pose(8);
    const Vec6 error = difference(match->place_from_body, truth);
    EXPECT_GT(truth.translation().norm(), 0.3) << rig;
    EXPECT_LT(error.head<3>().norm(), 0.02) << rig;
    EXPECT_LT(error.dot(match->covariance.inverse() * error), 22.5) << rig;
  }
}

TEST_F(PlacesTest, AnotherRoomIsNotRecognised) {
  const Simulation one({.seed = 1, .duration = 1, .rig = "stereo", .colour = false});
  const Simulation other({.seed = 2, .duration = 1, .rig = "stereo", .colour = false});
  EXPECT_FALSE(revisit(one, other, 0));
}

TEST_F(PlacesTest, ACameraOfHalfTheResolutionRecognisesThePlace) {
  const Simulation fine({.duration = 1, .rig = "stereo", .width = 480, .colour = false});
  const Simulation coarse({.duration = 1, .rig = "stereo", .width = 240, .colour = false});
  for (const auto& match : {revisit(fine, coarse, 0), revisit(coarse, fine, 0)}) {
    ASSERT_TRUE(match);
    EXPECT_TRUE(is_within(match->place_from_body, Pose(), 0.02, 0.5));
  }
}

TEST_F(PlacesTest, ARoughPoseIsEnoughToFindAPlaceButAWrongOneIsNot) {
  const Simulation simulation({.duration = 1, .rig = "stereo", .width = 320, .colour = false});
  const Frame frame = simulation.render(0).frame;
  Places places;
  places.add(place_of(0, simulation.rig(), frame));
  const Glance glance = glance_of(simulation.rig(), frame);
  const auto found = places.find_near(glance, Pose::trans(0.03, 0.03, 0.03), {{0, Pose()}});
  ASSERT_TRUE(found);
  EXPECT_TRUE(is_within(found->match.place_from_body, Pose(), 0.002, 0.05));
  EXPECT_FALSE(places.find_near(glance, Pose::rotZ(0.4), {{0, Pose()}}));
}

TEST_F(PlacesTest, AViewThatFitsTwoSpotsOfAMapIsNotRecognised) {
  const Simulation simulation({.duration = 1, .rig = "stereo", .width = 320, .colour = false});
  Places places;
  for (const KeyframeId id : {0, 1})
    places.add(place_of(id, simulation.rig(), simulation.render(0).frame));
  const Glance glance = glance_of(simulation.rig(), simulation.render(4).frame);
  const std::vector<Feature> features = places.features_of(glance);
  EXPECT_TRUE(places.recognise(glance, features, {{0, Pose()}, {1, Pose::transX(0.1)}}));
  EXPECT_FALSE(places.recognise(glance, features, {{0, Pose()}, {1, Pose::transX(8)}}));
}

TEST_F(PlacesTest, ACameraOnItsSideRecognisesThePlace) {
  const Simulation simulation({.duration = 1, .rig = "stereo", .colour = false});
  const Rig& rig = simulation.rig();
  Places places;
  Frame frame = simulation.render(0).frame;
  places.add(place_of(0, rig, frame));
  const Pinhole& grid = rig.cameras[0].model.intrinsics();
  cv::Mat1b turned;
  cv::warpAffine(frame.views[0].grey, turned,
                 cv::getRotationMatrix2D(cv::Point2d(grid.cx, grid.cy), 90, 1),
                 {grid.width, grid.height});
  frame.views[0].grey = turned;
  const Glance glance = glance_of(rig, frame);
  const std::vector<Feature> features = places.features_of(glance);
  ASSERT_EQ(places.candidates(features, {true}).size(), 1);
  EXPECT_TRUE(places.candidates(features, {false}).empty());
  const auto match = verify_place(places.all()[0], glance, features);
  ASSERT_TRUE(match);
  EXPECT_NEAR(match->place_from_body.so3().log().norm(), 90 * kDegree, 0.5 * kDegree);
}

TEST_F(PlacesTest, RealRevisitsAreFoundAndNoneIsFalse) {
  SKIP_WITHOUT_REAL_DATA();
  const auto folder = test::real_data("euroc_v101_keyframes");
  const auto recording = open_recording({folder});
  const Trajectory truth = read_trajectory(folder / "mav0/state_groundtruth_estimate0/data.csv");
  const Glancer glancer(recording->rig());
  Places places;
  Trajectory seen;
  int revisits = 0;
  int found = 0;
  int matches = 0;
  double worst_shift = 0;
  double worst_turn = 0;
  std::clock_t spent = 0;
  while (const auto item = recording->next()) {
    const auto& pending = std::get<PendingFrame>(*item);
    const Frame frame{pending.stamp, pending.decode(false)};
    const KeyframeRecord record = record_of(recording->rig(), frame);
    const Pose pose = *pose_at(truth, frame.stamp, kSecond);
    std::vector<bool> is_old;
    bool is_revisit = false;
    for (const StampedPose& earlier : seen) {
      is_old.push_back(frame.stamp - earlier.stamp > 10 * kSecond);
      is_revisit |= is_old.back() && is_within(pose, earlier.world_from_body, 1.5, 30);
    }

    spent -= std::clock();
    const Glance glance = glancer.glance_at(record, frame);
    const std::vector<Feature> features = places.features_of(glance);
    const int matches_before = matches;
    for (const Place* place : places.candidates(features, is_old)) {
      const auto match = verify_place(*place, glance, features);
      if (!match) continue;
      ++matches;
      const Vec6 error = difference(match->place_from_body,
                                    seen[place->keyframe].world_from_body.inverse() * pose);
      worst_shift = std::max(worst_shift, error.head<3>().norm());
      worst_turn = std::max(worst_turn, error.tail<3>().norm());
    }
    places.add(Place::of(std::ssize(seen), glance, glancer.usable_points(record)));
    spent += std::clock();
    seen.push_back({frame.stamp, pose});
    revisits += is_revisit ? 1 : 0;
    found += is_revisit && matches > matches_before ? 1 : 0;
  }
  fmt::println(
      "{} of {} revisits; {} matches, the worst {:.1f} cm and {:.1f} degrees; {:.1f} ms each",
      found, revisits, matches, 100 * worst_shift, worst_turn / kDegree,
      1e3 * static_cast<double>(spent) / CLOCKS_PER_SEC / static_cast<double>(seen.size()));
  EXPECT_GT(revisits, 20);
  EXPECT_GE(found, 0.9 * revisits);
  EXPECT_LT(worst_shift, 0.2);
  EXPECT_LT(worst_turn, 3 * kDegree);
}

}  // namespace
}  // namespace sigmaslam
