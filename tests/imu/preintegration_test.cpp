#include <Eigen/LU>

#include "base/random.h"
#include "imu/imu_buffer.h"
#include "support/jacobian.h"

namespace sigmaslam {
namespace {

constexpr Stamp kPeriod = 5 * kMillisecond;

NavState state_at(double t) {
  return {{Rotation::exp(t * Vec3(0.8, -0.5, 1.2)), Vec3(std::sin(2 * t), std::cos(t), t * t)},
          Vec3(2 * std::cos(2 * t), -std::sin(t), 2 * t),
          Vec3(0.01, -0.02, 0.03),
          Vec3(0.1, 0.05, -0.08)};
}

ImuSample sample_at(Stamp stamp) {
  const double t = to_seconds(stamp);
  const NavState state = state_at(t);
  const Vec3 accel(-4 * std::sin(2 * t), -std::cos(t), 2 + kGravity);
  return {stamp, Vec3(0.8, -0.5, 1.2) + state.gyro_bias,
          state.world_from_imu.so3().inverse() * accel + state.accel_bias};
}

ImuBuffer exact_second() {
  ImuBuffer buffer({});
  for (Stamp stamp = 0; stamp <= kSecond; stamp += kPeriod) buffer.add(sample_at(stamp));
  return buffer;
}

TEST(Preintegration, FollowsAKnownMotionBetweenSamples) {
  const NavState from = state_at(0.1012);
  NavState wrong_biases = from;
  wrong_biases.gyro_bias += Vec3(0.01, 0.01, -0.01);
  wrong_biases.accel_bias += Vec3(0.1, -0.1, 0.1);
  const NavState to = exact_second()
                          .integrate(wrong_biases, from_seconds(0.1012), from_seconds(0.6037))
                          .predict(from);
  EXPECT_LT(difference(to.world_from_imu, state_at(0.6037).world_from_imu).norm(), 1e-4);
  EXPECT_LT((to.velocity - state_at(0.6037).velocity).norm(), 1e-3);
}

TEST(Preintegration, JacobiansMatchCentralDifferences) {
  const Preintegration motion = exact_second().integrate({}, 0, kSecond / 2);
  const NavState from = state_at(0.1);
  const NavState to = state_at(0.9);
  const auto term = motion.residual(from, to);
  EXPECT_TRUE(test::is_jacobian<15>(term.by_from, [&](const Vec15& delta) {
    return motion.residual(perturb(from, delta), to).error;
  }));
  EXPECT_TRUE(test::is_jacobian<15>(term.by_to, [&](const Vec15& delta) {
    return motion.residual(from, perturb(to, delta)).error;
  }));
}

TEST(Preintegration, BiasJacobiansMatchIntegratingAgain) {
  const ImuBuffer buffer = exact_second();
  const NavState from = state_at(0);
  const NavState to = state_at(0.5);
  EXPECT_TRUE(test::is_jacobian<15>(
      buffer.integrate(from, 0, kSecond / 2).residual(from, to).by_from,
      [&](const Vec15& delta) {
        const NavState moved = perturb(from, delta);
        return buffer.integrate(moved, 0, kSecond / 2).residual(moved, to).error;
      },
      1e-4));
}

TEST(Preintegration, CovarianceMatchesTheScatterOfNoisyRuns) {
  const ImuNoise noise{.gyro = 5e-3, .accel = 2e-2};
  Random random(3);
  constexpr int kRuns = 300;
  double total = 0;
  for (int run = 0; run < kRuns; ++run) {
    ImuBuffer buffer(noise);
    for (Stamp stamp = 0; stamp <= kSecond / 2; stamp += kPeriod) {
      ImuSample sample = sample_at(stamp);
      for (int axis = 0; axis < 3; ++axis) {
        sample.gyro[axis] += random.normal(noise.gyro / std::sqrt(to_seconds(kPeriod)));
        sample.accel[axis] += random.normal(noise.accel / std::sqrt(to_seconds(kPeriod)));
      }
      buffer.add(sample);
    }
    const Preintegration motion = buffer.integrate(state_at(0), 0, kSecond / 2);
    const Vec15 error = motion.residual(state_at(0), state_at(0.5)).error;
    total += error.dot(motion.covariance().inverse() * error);
  }
  EXPECT_NEAR(total / kRuns, 9, 0.8);
}

TEST(ImuBuffer, AGapWidensTheCovarianceToCoverItsError) {
  ImuBuffer buffer({});
  for (Stamp stamp = 0; stamp <= kSecond; stamp += kPeriod) {
    if (stamp < kSecond / 4 || stamp > 3 * kSecond / 4) buffer.add(sample_at(stamp));
  }
  const Preintegration motion = buffer.integrate(state_at(0), 0, kSecond);
  const Vec15 error = motion.residual(state_at(0), state_at(1)).error;
  EXPECT_GT(error.norm(), 0.01);
  EXPECT_LT(error.dot(motion.covariance().inverse() * error), 9);
}

}  // namespace
}  // namespace sigmaslam
