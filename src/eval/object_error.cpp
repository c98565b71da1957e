#include "eval/object_error.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "io/text.h"
#include "objects/assignment.h"

namespace sigmaslam {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20;
constexpr std::size_t kMaxObjects = 5000;  // the matching is cubic
constexpr double kChiSquared9545 = 8.0249;

template <int Count>
Mat<Count, 1> numbers(const nlohmann::json& entry, const char* name) {
  const auto values = entry.at(name).get<std::vector<double>>();
  if (values.size() != Count)
    throw InputError(fmt::format("'{}' must hold {} numbers", name, Count));
  return Mat<Count, 1>(values.data());
}

Vec3 sorted(Vec3 size) {
  std::sort(size.begin(), size.end());
  return size;
}

}  // namespace

std::vector<MapObject> read_objects(const std::filesystem::path& file) {
  const std::string text = read_text(file, kMaxFileBytes);
  std::vector<MapObject> objects;
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    for (const nlohmann::json& entry : json.at("objects")) {
      MapObject object{.class_name = entry.at("class").get<std::string>(),
                       .position = numbers<3>(entry, "position"),
                       .size = numbers<3>(entry, "size")};
      if (entry.contains("covariance")) {
        object.covariance = numbers<9>(entry, "covariance").reshaped(3, 3);
      }
      objects.push_back(std::move(object));
    }
  } catch (const std::exception& fault) {
    throw InputError(file,
                     fmt::format("cannot read object {}: {}", objects.size() + 1, fault.what()));
  }
  if (objects.size() > kMaxObjects) {
    throw InputError(file, fmt::format("has more than {} objects to score", kMaxObjects));
  }
  return objects;
}

ObjectErrors object_errors(std::span<const MapObject> estimates, std::span<const MapObject> truth,
                           double max_distance) {
  Eigen::MatrixXd costs(estimates.size(), truth.size());
  for (int i = 0; i < costs.rows(); ++i) {
    for (int j = 0; j < costs.cols(); ++j) {
      const double distance = (estimates[i].position - truth[j].position).norm();
      const bool fits = estimates[i].class_name == truth[j].class_name && distance <= max_distance;
      costs(i, j) = fits ? distance : HUGE_VAL;
    }
  }

  ObjectErrors errors;
  const std::vector<std::optional<int>> matches = assign(costs);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (!matches[i]) continue;
    const MapObject& real = truth[*matches[i]];
    const Vec3 error = estimates[i].position - real.position;
    const Eigen::LLT<Mat3> factor(estimates[i].covariance);
    const double nees = factor.info() == Eigen::Success ? error.dot(factor.solve(error)) : NAN;
    ++errors.matched;
    errors.position_rmse += error.squaredNorm();
    errors.size_error += (sorted(estimates[i].size) - sorted(real.size)).norm() / real.size.norm();
    errors.nees += nees;
    errors.coverage += std::isnan(nees) ? NAN : static_cast<double>(nees <= kChiSquared9545);
  }
  const double matched = errors.matched;
  errors.precision = matched / static_cast<double>(estimates.size());
  errors.recall = matched / static_cast<double>(truth.size());
  errors.f1 = 2 * matched / static_cast<double>(estimates.size() + truth.size());
  errors.position_rmse = std::sqrt(errors.position_rmse / matched);
  for (double* sum : {&errors.size_error, &errors.nees, &errors.coverage}) *sum /= matched;
  return errors;
}

}  // namespace sigmaslam
