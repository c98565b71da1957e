#include <Eigen/Eigenvalues>

#include "api/conversions.h"
#include "objects/observation.h"
#include "report/result_files.h"

namespace sigmaslam::v1 {
namespace {

static_assert(static_cast<int>(Lens::kOmnidirectional) ==
              static_cast<int>(core::Lens::kOmnidirectional));
static_assert(static_cast<int>(Occupancy::kOccupied) ==
              static_cast<int>(core::Occupancy::kOccupied));

Pinhole outward(const core::Pinhole& camera) {
  return {camera.width, camera.height, camera.fx, camera.fy, camera.cx, camera.cy};
}

/// Of a box, to which the sign of an axis makes no difference.
std::array<double, 4> orientation_of(core::Mat3 axes) {
  axes.col(2) = axes.col(0).cross(axes.col(1));
  return v1::outward(core::Mat<4, 1>(Eigen::Quaterniond(axes).normalized().coeffs()));
}

Status outward(TrackingStatus status) {
  switch (status) {
    case TrackingStatus::kTracking:
      return Status::kTracking;
    case TrackingStatus::kImuOnly:
      return Status::kImuOnly;
    case TrackingStatus::kLost:
      return Status::kLost;
    case TrackingStatus::kRelocalising:
      return Status::kRelocalising;
    case TrackingStatus::kInitialising:
      break;
  }
  return Status::kInitialising;
}

}  // namespace

Pose outward(const core::Pose& pose) {
  return {outward(pose.translation()), outward(pose.unit_quaternion().coeffs())};
}

StampedPose outward(const core::StampedPose& pose) {
  return {pose.stamp, outward(pose.world_from_body)};
}

Image outward(const cv::Mat& image) {
  if (image.empty()) return {};
  const PixelFormat picture = image.channels() == 3 ? PixelFormat::kRgb : PixelFormat::kGrey;
  return {image.cols, image.rows, image.depth() == CV_32F ? PixelFormat::kMetres : picture,
          image.data, image.step, std::make_shared<cv::Mat>(image)};
}

Rig outward(const core::Rig& rig) {
  Rig result{.has_depth = rig.cameras.at(0).has_depth, .time_offset = rig.time_offset};
  for (const RigCamera& camera : rig.cameras) {
    const std::span<const double> coefficients = camera.model.coefficients();
    result.cameras.push_back({outward(camera.model.intrinsics()),
                              static_cast<Lens>(camera.model.lens()),
                              {coefficients.begin(), coefficients.end()},
                              outward(camera.body_from_camera),
                              outward(camera.mask)});
  }
  if (rig.imu) {
    const ImuNoise& noise = rig.imu->noise;
    result.imu = {outward(rig.imu->body_from_imu), noise.gyro, noise.accel, noise.gyro_walk,
                  noise.accel_walk};
  }
  return result;
}

ImuSample outward(const core::ImuSample& sample) {
  return {sample.stamp, outward(sample.gyro), outward(sample.accel)};
}

Detection outward(const core::Detection& detection) {
  return {{detection.x1, detection.y1, detection.x2, detection.y2},
          detection.class_name,
          detection.score,
          detection.class_scores,
          detection.embedding,
          outward(detection.mask)};
}

Frame outward(const core::Frame& frame) {
  Frame result{.stamp = frame.stamp, .depth = outward(frame.views.at(0).depth)};
  for (const View& view : frame.views)
    result.images.push_back(view.colour.empty() ? outward(view.grey) : outward(view.colour));
  if (frame.detections) result.detections = outward_all(*frame.detections);
  return result;
}

Estimate outward(const core::Estimate& estimate) {
  return {estimate.stamp, outward(estimate.status), outward(estimate.world_from_body),
          outward(estimate.covariance), outward(estimate.smooth_from_body)};
}

DepthImage outward(const core::DepthImage& image) {
  return {image.stamp,          outward(image.camera), outward(image.body_from_camera),
          outward(image.depth), outward(image.sigma),  outward(image.colour)};
}

Object outward(const MapObject& object) {
  return {object.id,
          object.class_name,
          object.class_probabilities,
          outward(object.position),
          outward(object.covariance),
          outward(object.size),
          outward(object.axes),
          object.existence,
          object.observations,
          outward(object.thumbnail)};
}

Pose Object::pose() const {
  return {position, orientation_of(core::Mat3(axes.data()).transpose())};
}

Ellipsoid Object::uncertainty() const {
  Eigen::SelfAdjointEigenSolver<core::Mat3> solver;
  solver.computeDirect(core::Mat3(covariance.data()));
  return {{position, orientation_of(solver.eigenvectors())},
          outward(core::Vec3(solver.eigenvalues().cwiseMax(0).cwiseSqrt()))};
}

Associations outward(const FrameAssociations& frame) {
  Associations result{.stamp = frame.stamp};
  for (std::size_t i = 0; i < frame.detections.size(); ++i) {
    Associations::Box& box = result.boxes.emplace_back(outward(frame.detections[i]));
    for (const Association::Candidate& candidate : frame.associations.at(i).candidates)
      box.probabilities[candidate.id] = candidate.probability;
  }
  return result;
}

Occupancy outward(core::Occupancy occupancy) { return static_cast<Occupancy>(occupancy); }

Mesh outward(core::Mesh mesh) {
  Mesh result{.colours = std::move(mesh.colours), .triangles = std::move(mesh.triangles)};
  result.vertices.reserve(mesh.vertices.size());
  for (const Eigen::Vector3f& vertex : mesh.vertices)
    result.vertices.push_back({vertex.x(), vertex.y(), vertex.z()});
  return result;
}

FloorGrid outward(const core::FloorGrid& grid) {
  return {grid.width,
          grid.height,
          grid.resolution,
          {grid.origin.x(), grid.origin.y(), grid.floor_height},
          outward_all(grid.cells)};
}

Result outward(RunResult result) {
  Result given{.trajectory = outward_all(result.trajectory),
               .causal = outward_all(result.causal),
               .warnings = result.warnings,
               .summary_json = summary_json(result)};
  if (result.mesh) given.mesh = outward(*std::move(result.mesh));
  if (result.grid) given.floor_grid = outward(*result.grid);
  if (result.objects) given.objects = outward_all(*result.objects);
  return given;
}

}  // namespace sigmaslam::v1
