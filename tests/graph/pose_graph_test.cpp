#include "graph/pose_graph.h"

#include <Eigen/LU>
#include <numbers>

#include "base/random.h"
#include "support/jacobian.h"

namespace sigmaslam {
namespace {

Vec6 noise(Random& random, const Vec6& sigmas) {
  return sigmas.unaryExpr([&](double sigma) { return random.normal(sigma); });
}

Vec6 sigmas_of(double shift, double turn) { return {shift, shift, shift, turn, turn, turn}; }

Mat6 covariance_of(const Vec6& sigmas) { return sigmas.cwiseAbs2().asDiagonal(); }

Pose random_pose(Random& random) { return Pose::exp(noise(random, sigmas_of(2, 0.7))); }

TEST(Relation, ErrorHasTheseJacobians) {
  Random random(1);
  const Relation relation{1, 0, random_pose(random)};
  const Pose parent = random_pose(random);
  const Pose child = parent * perturb(relation.parent_from_keyframe, Vec6::Constant(0.3));
  const RelationError term(relation, parent, child);
  EXPECT_TRUE(test::is_jacobian<6>(term.by_parent, [&](const Vec6& delta) {
    return RelationError(relation, perturb(parent, delta), child).error;
  }));
  EXPECT_TRUE(test::is_jacobian<6>(term.by_keyframe, [&](const Vec6& delta) {
    return RelationError(relation, parent, perturb(child, delta)).error;
  }));
}

TEST(Relation, ChainedAndReversedCovariancesAreTrue) {
  Random random(2);
  const Vec6 sigmas(0.001, 0.01, 0.003, 0.01, 0.001, 0.003);
  const Relation first{1, 0, random_pose(random), covariance_of(sigmas)};
  const Relation second{2, 1, random_pose(random), covariance_of(sigmas)};
  const Relation back = reversed(chained(first, second));
  EXPECT_EQ(back.keyframe, 0);
  EXPECT_EQ(back.parent, 2);
  const Mat6 information = back.covariance.inverse();
  double nees = 0;
  for (int i = 0; i < 1000; ++i) {
    const Pose drawn = perturb(first.parent_from_keyframe, noise(random, sigmas)) *
                       perturb(second.parent_from_keyframe, noise(random, sigmas));
    const Vec6 error = difference(drawn.inverse(), back.parent_from_keyframe);
    nees += error.dot(information * error) / 1000;
  }
  EXPECT_NEAR(nees, 6, 0.5);
}

/// An odometry that drifts round a circle, a lap in 100 keyframes, with the last 5 in its window.
class Circuit {
 public:
  static constexpr KeyframeId kLap = 100;

  /// The link from `lost_at` to the next keyframe is far off, and says so.
  explicit Circuit(bool knows_gravity, KeyframeId lost_at = -1, MapGraph map = {})
      : graph(knows_gravity, std::move(map)), lost_at_(lost_at) {
    poses[0] = truth(0);
  }

  static Pose truth(KeyframeId id) {
    const Rotation heading = Rotation::rotZ(2 * std::numbers::pi * static_cast<double>(id) / kLap);
    return {heading * Rotation::rotX(0.3), heading * Vec3(5, 0, 0)};
  }

  void drive_to(KeyframeId last) {
    const Vec6 sigmas = sigmas_of(0.01, 0.001);
    for (KeyframeId id = poses.rbegin()->first; id < last; ++id) {
      const Vec6 error = id == lost_at_ ? Vec6(3, -2, 1, 0, 0, 2.5)
                                        : noise(random_, {0.01, 0.01, 0.01, 0, 0, 0.001});
      poses[id + 1] = perturb(poses[id] * truth(id).inverse() * truth(id + 1), error);
      std::vector<KeyframeLink> links;
      if (const KeyframeId old = id - 4; old >= 0) {
        links.push_back({old, old + 1, poses[old + 1].inverse() * poses[old],
                         covariance_of(old == lost_at_ ? sigmas_of(10, 3) : sigmas)});
      }
      graph.follow(poses, links);
    }
  }

  /// Drives to `now`, and says that it is where `old` was, but for `offset`.
  Verdict close(KeyframeId now, KeyframeId old, const Vec3& offset = Vec3::Zero()) {
    drive_to(now);
    return graph.offer({now, old, Pose::trans(offset), covariance_of(sigmas_of(0.003, 0.001))});
  }

  [[nodiscard]] Pose world_pose(KeyframeId id) const {
    return corrected(graph.corrections(), id, poses.at(id));
  }

  [[nodiscard]] double error_at(KeyframeId id) const {
    return difference(world_pose(id), truth(id)).head<3>().norm();
  }

  PoseGraph graph;
  KeyframePoses poses;

 private:
  KeyframeId lost_at_;
  Random random_{3};
};

TEST(PoseGraph, LoopsRemoveDriftAndKeepTheGauge) {
  for (const bool knows_gravity : {false, true}) {
    Circuit circuit(knows_gravity);
    circuit.drive_to(102);
    const double drift = circuit.error_at(102);
    EXPECT_GT(drift, 0.1);
    for (KeyframeId id = 102; id < 105; ++id) circuit.close(id, id - Circuit::kLap);
    EXPECT_LT(circuit.error_at(102), 0.4 * drift);
    EXPECT_LT(circuit.error_at(0), 1e-12);
    const Mat6 covariance = circuit.graph.covariance_after(circuit.graph.loops().back().relation);
    EXPECT_NEAR(std::sqrt(covariance(0, 0)), 0.02, 0.01);  // four links and a loop
    if (!knows_gravity) continue;
    for (const Pose& correction : circuit.graph.corrections()) {
      EXPECT_LT(correction.so3().log().head<2>().norm(), 1e-9);
    }
  }
}

TEST(PoseGraph, ALoopThatShowsNoDriftMovesNothing) {
  Circuit circuit(false);
  circuit.drive_to(30);
  const Pose nearly = circuit.poses[10].inverse() * circuit.poses[30] * Pose::transX(0.004);
  EXPECT_EQ(circuit.graph.offer({30, 10, nearly, covariance_of(sigmas_of(0.003, 0.001))}),
            Verdict::kAccepted);
  circuit.graph.finish();
  EXPECT_TRUE(circuit.graph.corrections().empty());
  EXPECT_TRUE(circuit.graph.is_in_window(28));
  EXPECT_FALSE(circuit.graph.is_in_window(10));
}

TEST(PoseGraph, APlaceThatOnlyLooksTheSameIsRefusedHoweverOften) {
  Circuit circuit(false);
  for (KeyframeId id = 30; id < 40; ++id) EXPECT_EQ(circuit.close(id, id - 25), Verdict::kRefused);
  EXPECT_TRUE(circuit.graph.corrections().empty());
}

TEST(PoseGraph, GravityRefusesATiltedLoopEvenBetweenPieces) {
  Circuit circuit(true, 50);
  circuit.drive_to(110);
  EXPECT_EQ(circuit.graph.offer({110, 10, Pose::rotY(0.3), covariance_of(sigmas_of(0.01, 0.01))}),
            Verdict::kRefused);
}

TEST(PoseGraph, PiecesJoinOnceThreeLoopsAgree) {
  for (const bool knows_gravity : {false, true}) {
    Circuit circuit(knows_gravity, 50);
    EXPECT_EQ(circuit.close(101, 1), Verdict::kWaiting);
    EXPECT_EQ(circuit.close(102, 30), Verdict::kWaiting);  // a stray one
    EXPECT_EQ(circuit.close(103, 3), Verdict::kWaiting);
    EXPECT_GT(circuit.error_at(103), 3);
    EXPECT_EQ(circuit.close(104, 4), Verdict::kAccepted);
    for (const KeyframeId id : {40, 60, 104}) EXPECT_LT(circuit.error_at(id), 0.3);
    EXPECT_EQ(std::ranges::count(circuit.graph.loops(), true, &LoopGate::Loop::is_accepted), 3);
  }
}

TEST(PoseGraph, WrongLoopsAreTakenBackWhenMoreSpeakAgainstThem) {
  Circuit circuit(false, 50);
  for (KeyframeId id = 70; id < 74; ++id) circuit.close(id, id - 40);
  EXPECT_GT(circuit.error_at(73), 5);
  for (KeyframeId id = 101; id < 105; ++id) {
    EXPECT_EQ(circuit.close(id, id - Circuit::kLap), Verdict::kWaiting);
  }
  EXPECT_EQ(circuit.close(105, 5), Verdict::kAccepted);
  EXPECT_LT(circuit.error_at(73), 0.3);
  for (const auto& [relation, is_accepted] : circuit.graph.loops()) {
    EXPECT_EQ(is_accepted, relation.keyframe > Circuit::kLap);
  }
}

TEST(PoseGraph, ASlightlyWrongLoopIsOutweighed) {
  Circuit clean(false);
  Circuit spoilt(false);
  for (KeyframeId id = 101; id < 108; ++id) {
    clean.close(id, id - Circuit::kLap);
    spoilt.close(id, id - Circuit::kLap, Vec3(id == 104 ? 0.2 : 0, 0, 0));
  }
  clean.graph.finish();
  spoilt.graph.finish();
  EXPECT_TRUE(spoilt.graph.loops()[3].is_accepted);
  EXPECT_LT(difference(clean.world_pose(104), spoilt.world_pose(104)).norm(), 0.03);
}

TEST(PoseGraph, AConstraintPullsOnlyAlongWhatItKnows) {
  Circuit plain(false);
  Circuit pulled(false);
  Constraint height{20, 60, Circuit::truth(20).inverse() * Pose::transZ(0.3) * Circuit::truth(60)};
  const Vec3 up = Circuit::truth(20).so3().inverse() * Vec3::UnitZ();
  height.information.topLeftCorner<3, 3>() = up * up.transpose() / (0.05 * 0.05);
  pulled.drive_to(60);
  pulled.graph.add(height);
  for (Circuit* circuit : {&plain, &pulled}) {
    for (KeyframeId id = 102; id < 105; ++id) circuit->close(id, id - Circuit::kLap);
  }
  const auto span = [](const Circuit& circuit) -> Vec3 {
    return circuit.world_pose(60).translation() - circuit.world_pose(20).translation();
  };
  EXPECT_GT((span(pulled) - span(plain)).z(), 0.05);
  EXPECT_LT((span(pulled) - span(plain)).head<2>().norm(), 0.03);
}

/// A lap of the circuit, in a frame of its own.
MapGraph lap_map(const Pose& map_from_truth, bool knows_gravity) {
  MapGraph map{.knows_gravity = knows_gravity};
  for (KeyframeId id = -Circuit::kLap; id < 0; ++id) {
    map.poses[id] = map_from_truth * Circuit::truth(id);
    if (id == -Circuit::kLap) continue;
    map.edges.push_back(
        as_posed({id, id - 1, {}, covariance_of(sigmas_of(0.002, 5e-4))}, map.poses));
  }
  return map;
}

TEST(PoseGraph, ThreeTiesPutARunInItsMapAndMoreKeepItThere) {
  for (const bool map_is_level : {false, true}) {
    const Pose map_from_truth =
        Pose::trans(40, -7, 2) * Pose::rotZ(2) * Pose::rotX(map_is_level ? 0 : 1);
    Circuit circuit(true, -1, lap_map(map_from_truth, map_is_level));
    const auto tie = [&](KeyframeId id) {
      return circuit.close(id, id % Circuit::kLap - Circuit::kLap);
    };
    const auto error_at = [&](KeyframeId id) {
      return difference(circuit.world_pose(id), map_from_truth * Circuit::truth(id)).norm();
    };
    EXPECT_EQ(tie(1), Verdict::kWaiting);
    EXPECT_EQ(tie(2), Verdict::kWaiting);
    EXPECT_FALSE(circuit.graph.is_tied());
    for (KeyframeId id = 3; id < 300; id += 2) {
      // The map's lap is open, so its start is as good as new, and needs three ties again.
      const bool waits = id == 101 || id == 103;
      ASSERT_EQ(tie(id), waits ? Verdict::kWaiting : Verdict::kAccepted) << id;
      ASSERT_LT(error_at(id), waits ? 0.1 : 0.03) << id;
    }
    EXPECT_EQ(circuit.close(300, -50), Verdict::kWaiting);  // a place that only looks the same
    for (const KeyframeId id : {0, 100, 200, 300}) EXPECT_LT(error_at(id), 0.05) << id;
  }
}

TEST(MapGraph, AMapOnlyBendsForARunThatContradictsIt) {
  for (const bool is_broken : {false, true}) {
    MapGraph map = lap_map(Pose(), true);
    if (is_broken) {  // tracking was lost half way
      for (KeyframeId id = -50; id < 0; ++id) map.poses[id].translation().x() += 2;
      map.edges[49] = as_posed(unknown_relation(-50, -51), map.poses);
    }
    FitEdges edges;
    const Mat6 covariance = covariance_of(sigmas_of(0.003, 0.001));
    for (KeyframeId id = 0; id < 20; ++id) {
      const Pose step = Circuit::truth(0).inverse() * Circuit::truth(1);
      if (id > 0) edges.links.push_back({id, id - 1, step, covariance});
      edges.loops.push_back({id, id - 60, Pose::transX(id % 2 == 0 ? 0.003 : -0.003), covariance});
    }
    const MapFit fit = place_run(map, edges, true);
    EXPECT_EQ(fit.has_bent_map, is_broken);
    EXPECT_LT(difference(fit.poses.at(-45), Circuit::truth(-45)).norm(), is_broken ? 0.03 : 1e-12);
    EXPECT_FALSE(place_run(map, edges, false).has_bent_map);
  }
}

}  // namespace
}  // namespace sigmaslam
