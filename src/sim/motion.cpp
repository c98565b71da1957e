#include "sim/motion.h"

#include <numbers>

#include "sim/scene.h"
#include "sim/streams.h"

namespace sigmaslam::sim {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
constexpr double kRampTime = 1.2;  // s, to start or to stop

/// A quantity with its first and second derivatives by time.
struct Jet {
  double value = 0;
  double first = 0;
  double second = 0;

  /// The chain rule, given a function's value and derivatives at `value`.
  [[nodiscard]] Jet through(double f, double df, double ddf) const {
    return {f, df * first, ddf * first * first + df * second};
  }
};

Jet operator+(const Jet& a, const Jet& b) {
  return {a.value + b.value, a.first + b.first, a.second + b.second};
}
Jet operator+(const Jet& a, double b) { return {a.value + b, a.first, a.second}; }
Jet operator*(double a, const Jet& b) { return b.through(a * b.value, a, 0); }
Jet operator-(const Jet& a, const Jet& b) { return a + -1 * b; }
Jet operator*(const Jet& a, const Jet& b) {
  return {a.value * b.value, a.first * b.value + a.value * b.first,
          a.second * b.value + 2 * a.first * b.first + a.value * b.second};
}
Jet sine(const Jet& a) {
  return a.through(std::sin(a.value), std::cos(a.value), -std::sin(a.value));
}

/// max(x, 0), with its corner rounded over `width`: the integral of the quintic smooth step.
Jet soft_ramp(const Jet& x, double width) {
  const double u = x.value / width + 0.5;
  if (u <= 0) return {};
  if (u >= 1) return x;
  return x.through(width * u * u * u * u * (u * (u - 3) + 2.5), u * u * u * (u * (6 * u - 15) + 10),
                   30 * u * u * (u - 1) * (u - 1) / width);
}

/// How much of `x` lies between `from` and `to`.
Jet part_between(const Jet& x, double from, double to, double width) {
  return soft_ramp(x + -from, width) - soft_ramp(x + -to, width);
}

Jet evaluate(const Motion::Sway& sway, const Jet& time) {
  Jet sum;
  for (const Motion::Wave& wave : sway) {
    sum = sum + wave.amplitude * sine(wave.frequency * time + wave.phase);
  }
  return sum;
}

}  // namespace

Motion::Motion(const SimOptions& options, double room_pitch)
    : options_(options), room_pitch_(room_pitch) {
  Random random = random_for(options.seed, Stream::kMotion);
  if (options.rooms == 1) start_ = random.uniform(0, kTurn * kPathRadius);
  if (options.motion == "wheeled") return;
  const double shake = options.shake;
  const std::array amplitudes{0.15, 0.13, 0.2, 0.25 * shake, 0.1 * shake, 0.08 * shake};  // m, rad
  for (std::size_t axis = 0; axis < sways_.size(); ++axis) {
    const double falloff = axis < 3 ? 0.2 : 0.3;  // a hand turns more quickly than it shifts
    for (int i = 0; i < 3; ++i) {
      sways_[axis][i] = {.amplitude = amplitudes[axis] * std::pow(falloff, i),
                         .frequency = random.uniform(0.9, 1.4) * std::pow(2.6, i),
                         .phase = random.uniform(0, kTurn)};
    }
  }
}

Kinematics Motion::at(double time) const {
  // The path has a clock of its own, which stops while the rig stands.
  Jet clock{time, 1, 0};
  if (const Episode& parked = options_.parked; parked.length > 0) {
    clock = clock - part_between(clock, parked.start - kRampTime / 2,
                                 parked.start + parked.length + kRampTime / 2, kRampTime);
  }
  if (options_.rest > 0) clock = soft_ramp(clock + -(options_.rest + kRampTime / 2), kRampTime);

  const Jet distance = options_.speed * clock + evaluate(sways_[0], clock) + start_;
  constexpr double kLap = kTurn * kPathRadius;
  // After each lap the circle itself slides into the next room, which takes the rig through the
  // door.
  Jet slide;
  for (int room = 1; room < options_.rooms; ++room) {
    const double end = room * (kLap + room_pitch_);
    slide = slide + part_between(distance, room * kLap + (room - 1) * room_pitch_, end, 1);
  }
  const Jet angle = 1 / kPathRadius * (distance - slide);
  const Jet radius = evaluate(sways_[1], clock) + kPathRadius;
  const bool wheeled = options_.motion == "wheeled";
  const Jet x = radius * sine(angle) + slide;
  const Jet y = radius * sine(angle + -kTurn / 4);
  const Jet z = evaluate(sways_[2], clock) + (wheeled ? 0.45 : 1.45);
  const Jet yaw = angle + evaluate(sways_[3], clock) + options_.gaze * kTurn / 360;
  const Jet pitch = evaluate(sways_[4], clock) + (wheeled ? 0 : 0.22);  // down, at the furniture
  const Jet roll = evaluate(sways_[5], clock);

  const Rotation yawed = Rotation::rotZ(yaw.value);
  const Rotation pitched = yawed * Rotation::rotY(pitch.value);
  return {
      .world_from_frame = {pitched * Rotation::rotX(roll.value), Vec3(x.value, y.value, z.value)},
      .velocity = {x.first, y.first, z.first},
      .acceleration = {x.second, y.second, z.second},
      .angular_velocity = Vec3(0, 0, yaw.first) + yawed * Vec3(0, pitch.first, 0) +
                          pitched * Vec3(roll.first, 0, 0)};
}

}  // namespace sigmaslam::sim
