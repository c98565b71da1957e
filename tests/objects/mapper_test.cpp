#include "objects/mapper.h"

#include <gtest/gtest.h>

#include <Eigen/LU>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "base/random.h"
#include "objects/assignment.h"
#include "objects/graph_scorer.h"
#include "objects/joint_association.h"
#include "objects/look.h"
#include "objects/look_mixture.h"
#include "objects/noise_learner.h"
#include "objects/point_index.h"
#include "objects/robust_depth.h"

namespace sigmaslam {
namespace {

constexpr Stamp kFrame = 100 * kMillisecond;
const Mat3 reported = Vec3(0.02, 0.01, 0.03).cwiseAbs2().asDiagonal();

Vec3 draw(Random& random) {
  return reported.cwiseSqrt() * Vec3{random.normal(), random.normal(), random.normal()};
}

/// Errors that follow a NoiseModel, for a still camera at 10 Hz.
struct Errors {
  NoiseModel noise;
  Random random;
  Vec3 fading = draw(random);

  Vec3 next() {
    const double rho = std::exp(-0.1 * noise.fading_per_second);
    fading = rho * fading + std::sqrt(1 - rho * rho) * draw(random);
    return std::sqrt(noise.scale) * (std::sqrt(1 - noise.white_share) * fading +
                                     std::sqrt(noise.white_share) * draw(random));
  }
};

ObservationFrame frame_of(int index, const std::vector<Vec3>& positions,
                          const std::string& label = "chair") {
  ObservationFrame frame{.stamp = index * kFrame, .camera = Vec3(0, -3, 0)};
  for (const Vec3& position : positions) frame.observations.push_back({position, reported, label});
  return frame;
}

TEST(RobustDepth, IgnoresBackgroundAndInvalidSamples) {
  const auto found = robust_depth({2.0, 2.01, 1.99, 2.02, 1.98, 5, 5, 0, NAN, 11}, 10).value();
  EXPECT_DOUBLE_EQ(found.depth, 2.0);
  EXPECT_NEAR(found.mad, 0.02, 1e-12);
  EXPECT_DOUBLE_EQ(found.valid_ratio, 0.5);
  const double variance = (0.022 * 0.022 + std::pow(1.4826 * 0.02, 2)) / 0.5;
  EXPECT_TRUE(found.covariance().diagonal().isApprox(variance * Vec3(0.3025, 0.4225, 1)));
  EXPECT_FALSE(robust_depth({0, -1}, 10));
}

TEST(Assignment, AgreesWithTryingEveryOrder) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Eigen::MatrixXd cost(random.below(6), random.below(6));
    for (double& entry : cost.reshaped()) entry = random.chance(0.4) ? HUGE_VAL : random.uniform();
    const auto gain = [&](int row, int column) {
      return column < cost.cols() && cost(row, column) < 1 ? 100 - cost(row, column) : 0;
    };
    std::vector<int> order(5);
    std::iota(order.begin(), order.end(), 0);
    double best = 0;
    do {
      double total = 0;
      for (int row = 0; row < cost.rows(); ++row) total += gain(row, order[row]);
      best = std::max(best, total);
    } while (std::ranges::next_permutation(order).found);
    const auto columns = assign(cost);
    for (int row = 0; row < cost.rows(); ++row) best -= gain(row, columns[row].value_or(5));
    EXPECT_NEAR(best, 0, 1e-9);
  }
}

TEST(JointAssociation, IsExactWithoutACycle) {
  std::vector<Pairing> pairings{{0, 0, 6}, {0, 1, 3}, {1, 1, 10}};
  weigh_jointly(pairings);
  const double total = 1 + 6 + 3 + 10 + 6 * 10;
  EXPECT_NEAR(pairings[0].probability, 66 / total, 1e-3);
  EXPECT_NEAR(pairings[1].probability, 3 / total, 1e-3);
  EXPECT_NEAR(pairings[2].probability, 70 / total, 1e-3);
}

TEST(PointIndex, FindsWhatAScanFinds) {
  Random random(2);
  PointIndex<int> index;
  std::vector<Vec3> points;
  for (int i = 0; i < 300; ++i) index.insert(i, points.emplace_back(300 * draw(random)));
  for (int i = 0; i < 300; i += 2) {
    const Vec3 from = points[i];
    index.move(i, from, points[i] += 50 * draw(random));
  }
  for (const Vec3& centre : points) {
    std::ptrdiff_t count = 0;
    index.for_each_within(centre, 4, [&](int /*item*/) { ++count; });
    EXPECT_EQ(count, std::ranges::count_if(
                         points, [&](const Vec3& point) { return (point - centre).norm() <= 4; }));
  }
}

TEST(PositionFilter, AgreesWithGeneralisedLeastSquares) {
  constexpr int kCount = 12;
  const NoiseModel noise{1, 0.2, 1.5, 2};
  Random random(3);
  std::vector<Fix> fixes;
  fixes.reserve(kCount);
  for (int i = 0; i < kCount; ++i) {
    fixes.push_back({i * kFrame, Vec3(0.01 * i * i, 0, 0), draw(random), reported});
  }
  PositionFilter filter(fixes[0], noise);
  for (int i = 1; i < kCount; ++i) filter.update(fixes[i], noise, 1);

  Eigen::MatrixXd correlation(kCount, kCount);
  Eigen::Matrix3Xd positions(3, kCount);
  for (int i = 0; i < kCount; ++i) {
    positions.col(i) = fixes[i].position;
    for (int j = 0; j < kCount; ++j) {
      const double travel = (fixes[i].camera - fixes[j].camera).norm();
      correlation(i, j) = i == j ? 1 : 0.8 * std::exp(-0.15 * std::abs(i - j) - 2 * travel);
    }
  }
  const Eigen::VectorXd weights = correlation.inverse().rowwise().sum();
  EXPECT_TRUE(filter.position().col(0).isApprox(positions * weights / weights.sum(), 1e-9));
  EXPECT_TRUE(filter.covariance().isApprox(reported / weights.sum(), 1e-9));
}

TEST(NoiseLearner, RecoversScaleWhiteShareAndFading) {
  for (const NoiseModel truth : {NoiseModel{0.5, 0, 1}, {6, 0.45, 0.7}, {1, 0, 7}}) {
    NoiseLearner learner;
    for (int id = 0; id < 6; ++id) {
      Errors errors{truth, Random(4, id)};
      for (int i = 0; i < 400; ++i) {
        learner.add(id, {i * kFrame, Vec3::Zero(), Vec3(1e6, 0, 0) + errors.next(), reported});
      }
    }
    const NoiseModel found = learner.model();
    EXPECT_NEAR(found.scale / truth.scale, 1, 0.25);
    EXPECT_NEAR(found.white_share, truth.white_share, 0.12);
    EXPECT_NEAR(found.fading_per_second / truth.fading_per_second, 1, 0.35);
  }
}

TEST(GatedMapper, DiscountsARepeatedView) {
  for (const auto& [method, weight] :
       {std::pair{"euclidean-independent", 1.0}, {"mahalanobis-correlated", 0.175}}) {
    const auto mapper = make_mapper({.method = method}, Expiry::kAll);
    mapper->update(frame_of(0, {Vec3::Zero()}));
    mapper->update(frame_of(1, {Vec3(0.03, 0, 0)}));
    EXPECT_NEAR(mapper->objects().at(0).position.x(), 0.03 * weight / (1 + weight), 1e-12);
    mapper->update(frame_of(3, {Vec3::Zero()}));
    EXPECT_TRUE(mapper->objects().at(0).covariance.isApprox(reported / (2 + weight)));
  }
}

TEST(GatedMapper, GatesConfirmsAndExpires) {
  for (const Expiry expiry : {Expiry::kAll, Expiry::kTentativeOnly}) {
    const auto mapper = make_mapper({.method = "euclidean-correlated"}, expiry);
    for (int i = 0; i < 5; ++i) {
      mapper->update(frame_of(i, {Vec3::Zero()}));
      EXPECT_EQ(mapper->objects().at(0).confirmed, i == 4);
    }
    EXPECT_TRUE(mapper->update(frame_of(5, {Vec3(0.46, 0, 0)}))[0].is_new);
    EXPECT_TRUE(mapper->update(frame_of(6, {Vec3::Zero()}, "table"))[0].is_new);
    EXPECT_EQ(mapper->update(frame_of(7, {Vec3(-0.44, 0, 0)}))[0].id, 0);
    mapper->update(frame_of(300, {}));
    EXPECT_EQ(mapper->objects().size(), expiry == Expiry::kAll ? 0 : 1);
  }
}

TEST(BpdaMapper, CovarianceIsTrueUnderCorrelatedUnderstatedNoise) {
  double nees = 0;
  int count = 0;
  for (int seed = 0; seed < 10; ++seed) {
    const auto mapper = make_mapper({}, Expiry::kAll);
    std::vector<Errors> errors;
    errors.reserve(6);
    for (int id = 0; id < 6; ++id) errors.push_back({{4, 0.1, 0.8}, Random(seed, id)});
    for (int i = 0; i < 200; ++i) {
      std::vector<Vec3> positions;
      positions.reserve(6);
      for (int id = 0; id < 6; ++id) positions.emplace_back(id * Vec3::UnitX() + errors[id].next());
      ObservationFrame frame = frame_of(i, positions);
      frame.camera.reset();  // or the covariance would allow for a view bias too
      mapper->update(frame);
    }
    for (const MapObject& object : mapper->objects()) {
      const Vec3 error = object.position - static_cast<double>(object.id) * Vec3::UnitX();
      nees += error.dot(object.covariance.inverse() * error);
      ++count;
    }
  }
  EXPECT_EQ(count, 60);
  EXPECT_NEAR(nees / count, 3, 1);
}

TEST(BpdaMapper, LearnsThatDetectionsLieTowardsTheCamera) {
  const auto mapper = make_mapper({}, Expiry::kAll);
  Errors errors{{1, 0.1, 5}, Random(5)};
  for (int i = 0; i < 200; ++i) {
    const Vec3 direction(std::cos(0.015 * i), std::sin(0.015 * i), 0);
    ObservationFrame frame = frame_of(i, {0.12 * direction + errors.next()});
    frame.camera = 3 * direction;
    mapper->update(frame);
  }
  EXPECT_LT(mapper->objects().at(0).position.norm(), 0.025);  // the plain mean is 0.08 off
}

LookVector random_look(Random& random, const Eigen::ArrayXf& around = Eigen::ArrayXf::Zero(128),
                       double spread = 1) {
  const Eigen::ArrayXf values = around.unaryExpr([&](float value) {
    return static_cast<float>(value + random.normal(spread / std::sqrt(128)));
  });
  return look_of_embedding({values.data(), 128});
}

TEST(LookMixture, LearnsThreeSidesIn128Dimensions) {
  Random random(7);
  const std::array sides{random_look(random), random_look(random), random_look(random)};
  const Eigen::ArrayXf usual = Eigen::ArrayXf::Constant(128, 0.01F / 128);
  LookMixture mixture;
  for (int i = 0; i < 2000; ++i)
    mixture.add(random_look(random, sides[i % 4 % 3].values, 0.1), 1, usual, 3);
  ASSERT_EQ(mixture.components().size(), 3);
  for (int k = 0; k < 3; ++k) {
    const auto& [count, mean, variance] = mixture.components()[k];
    EXPECT_NEAR(count, k == 0 ? 50 : 25, 1);
    EXPECT_LT((mean - sides[k].values).matrix().norm(), 0.03);
    EXPECT_NEAR(variance.sum(), 0.01, 0.001);
  }
  const auto [whole, best] = mixture.log_density(sides[1]);
  EXPECT_NEAR(whole, std::log(0.25) - 64 * std::log(0.01 / 128), 5);
  EXPECT_FLOAT_EQ(whole, best);
  const float stranger = mixture.log_density(random_look(random)).whole;
  EXPECT_TRUE(std::isfinite(stranger) && stranger < -1000);
}

TEST(Look, OfAPictureTellsColourFromPattern) {
  const std::vector<Vec2> places{{-0.5, -0.5}, {0.5, 0.5}};
  cv::Mat3b upright(32, 32, cv::Vec3b(200, 30, 30));
  upright.colRange(12, 20) = cv::Vec3b(0, 0, 0);
  const Eigen::ArrayXf look = look_of_picture(upright, places).values;
  const Eigen::ArrayXf turned = look_of_picture(upright.t(), places).values - look;
  cv::cvtColor(upright, upright, cv::COLOR_RGB2BGR);
  const Eigen::ArrayXf blue = look_of_picture(upright, places).values - look;
  EXPECT_NEAR(look.square().sum(), 1, 1e-5);
  EXPECT_EQ(turned.head(32).square().sum(), 0);
  EXPECT_GT(turned.tail(32).square().sum(), 0.2);
  EXPECT_GT(blue.head(32).square().sum(), 0.2);
  EXPECT_LT(blue.tail(32).square().sum(), 0.03);
}

TEST(GraphScorer, AgreesWithPyTorch) {
  constexpr float kProbe = 3.95804F;  // from the head of graph_scorer_weights.inc
  using Features = decltype(PairGraph::Node::features);
  const PairGraph graph{
      {{.features = Features::LinSpaced(-1, 1)}, {.features = Features::LinSpaced(1, 0)}},
      {{0, 1, Eigen::Vector4f::LinSpaced(0, 1)}}};
  EXPECT_NEAR(score_graph(graph)[0], kProbe, 1e-3);
}

/// The probability of the first of two chairs, for an observation between them with its look.
double with_look_of_first(const ObjectOptions& options, double difference) {
  Random random(8);
  const LookVector chair = random_look(random);
  const std::array own{random_look(random, chair.values, difference),
                       random_look(random, chair.values, difference)};
  const auto mapper = make_mapper(options, Expiry::kAll);
  for (int i = 0; i < 100; ++i) {
    ObservationFrame frame = frame_of(i, {draw(random), Vec3(0.7, 0, 0) + draw(random)});
    for (int k = 0; k < 2; ++k)
      frame.observations[k].look = random_look(random, own[k].values, 0.2);
    mapper->update(frame);
  }
  ObservationFrame frame = frame_of(100, {Vec3(0.35, 0, 0)});
  frame.observations[0].look = random_look(random, own[0].values, 0.2);
  const Association found = mapper->update(frame)[0];
  return std::ranges::find(found.candidates, 0, &Association::Candidate::id)->probability;
}

TEST(BpdaMapper, ALookDecidesOnlyWhereLooksDiffer) {
  EXPECT_GT(with_look_of_first({}, 0.5), 0.95);
  EXPECT_GT(with_look_of_first({.appearance = "mixture"}, 0.5), 0.95);
  EXPECT_NEAR(with_look_of_first({.appearance = "off"}, 0.5), 0.5, 0.2);
  EXPECT_NEAR(with_look_of_first({}, 0), 0.5, 0.2);
}

TEST(BpdaMapper, ASteadySecondChoiceOutweighsAChangingLabel) {
  const auto mapper = make_mapper({}, Expiry::kAll);
  for (int i = 0; i < 10; ++i) {
    ObservationFrame frame = frame_of(i, {Vec3::Zero()}, i % 2 == 0 ? "cup" : "vase");
    frame.observations[0].score = 0.5;
    frame.observations[0].class_scores = {{"bowl", 0.4}};
    mapper->update(frame);
  }
  ASSERT_EQ(mapper->objects().size(), 1);
  EXPECT_EQ(mapper->objects()[0].class_name, "bowl");
}

class SettledBpda : public testing::Test {
 protected:
  SettledBpda() {
    while (now < 50) see({errors.next(), Vec3(0.7, 0, 0) + errors.next()});
  }

  std::vector<Association> see(const std::vector<Vec3>& positions,
                               const std::string& label = "chair") {
    return mapper->update(frame_of(now++, positions, label));
  }

  std::unique_ptr<Mapper> mapper = make_mapper({}, Expiry::kAll);
  Errors errors{{1, 1, 0}, Random(6)};
  int now = 0;
};

TEST_F(SettledBpda, AnOutlierKeepsItsIdAndMovesNothing) {
  const Vec3 before = mapper->objects()[0].position;
  EXPECT_EQ(see({Vec3(0, 0.35, 0)})[0].id, 0);
  EXPECT_EQ(mapper->objects()[0].position, before);
}

TEST_F(SettledBpda, AWrongLabelIsNoNewObject) {
  EXPECT_EQ(see({errors.next()}, "table")[0].id, 0);
  const MapObject object = mapper->objects()[0];
  EXPECT_EQ(object.class_name, "chair");
  EXPECT_NEAR(object.class_probabilities.at("table"), 0.005, 0.0049);
}

TEST_F(SettledBpda, AnObservationBetweenTwoObjectsListsBoth) {
  const Association alone = see({Vec3(0.35, 0, 0)})[0];
  ASSERT_EQ(alone.candidates.size(), 2);
  EXPECT_NEAR(alone.candidates[0].probability, 0.5, 0.1);
  const Association with_neighbour = see({Vec3(0.36, 0.2, 0), Vec3(0.7, 0, 0)})[0];
  EXPECT_EQ(with_neighbour.id, 0);
  EXPECT_GT(with_neighbour.candidates[0].probability, 0.8);
}

TEST_F(SettledBpda, ClutterDiesAndConfirmedObjectsWait) {
  EXPECT_TRUE(see({Vec3(3, 3, 0)})[0].is_new);
  while (now < 400) see({});
  EXPECT_EQ(mapper->objects().size(), 2);
  EXPECT_EQ(see({Vec3::Zero()})[0].id, 0);
}

TEST_F(SettledBpda, SecondDetectionsOfOneObjectMerge) {
  while (now < 90) see({errors.next(), errors.next()});
  EXPECT_EQ(std::ranges::count(mapper->objects(), true, &MapObject::confirmed), 2);
}

TEST_F(SettledBpda, AMovedObjectIsFollowed) {
  const Vec3 place(0, 0.3, 0);
  while (now < 90) EXPECT_EQ(see({place + errors.next()})[0].id, 0);
  EXPECT_TRUE(mapper->objects()[0].confirmed);
  EXPECT_LT((mapper->objects()[0].position - place).norm(), 0.02);
}

TEST_F(SettledBpda, AWalkerIsNeverConfirmed) {
  for (int i = 0; i < 60; ++i) see({Vec3(0.12 * i, 3, 0) + errors.next()}, "person");
  EXPECT_EQ(std::ranges::count(mapper->objects(), true, &MapObject::confirmed), 2);
}

TEST_F(SettledBpda, OnlyCopiesMergeWhenAnchorsMove) {
  for (; now < 60; ++now) {
    ObservationFrame frame = frame_of(now, {Vec3(9, 0, 0) + errors.next()});
    frame.anchor = {1, Pose::transX(9)};
    mapper->update(frame);
  }
  ASSERT_EQ(mapper->objects().size(), 3);
  mapper->move_anchors({{1, Pose()}});
  ASSERT_EQ(mapper->objects().size(), 2);
  EXPECT_EQ(mapper->objects()[0].observations, 60);
}

}  // namespace
}  // namespace sigmaslam
