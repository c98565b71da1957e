#pragma once

#include "base/random.h"
#include "data/frame.h"
#include "geometry/rig.h"
#include "sim/tracer.h"

namespace sigmaslam::sim {

/// One picture to take. The motion is the camera's while its shutter is open, along its own axes.
struct Shot {
  Viewpoint viewpoint;
  Eigen::Vector3f shift = Eigen::Vector3f::Zero();  // m
  Eigen::Vector3f turn = Eigen::Vector3f::Zero();   // rad
  float gain = 1;
};

struct Picture {
  View view;
  cv::Mat1f true_depth;  // m along the optical axis; 0 where there is nothing, or it lies behind
  cv::Mat1i faces;       // what each pixel's centre shows, in Scene::faces; -1 for nothing
};

/// A camera with its lens, shutter, noise and, if it has one, depth sensor.
class Imager {
 public:
  Imager(const RigCamera& camera, bool colour, const SimOptions& options);

  [[nodiscard]] Picture take(const Tracer& tracer, const Shot& shot, Random random) const;

 private:
  [[nodiscard]] const Ray& ray(int x, int y) const { return rays_[y * (width_ + 1) + x]; }

  template <class Pixel>
  cv::Mat expose(const Tracer& tracer, const Shot& shot, Picture& picture, Random& random) const;
  template <class Pixel>
  void trace_centres(const Tracer& tracer, const Shot& shot, int top, Picture& picture,
                     std::vector<Pixel>& light) const;
  template <class Pixel>
  void smooth_edges(const Tracer& tracer, const Shot& shot, int top, const cv::Mat1i& faces,
                    std::vector<Pixel>& light) const;
  template <class Pixel>
  Pixel blurred(const std::vector<Pixel>& light, const Shot& shot, int x, int y, float depth) const;
  [[nodiscard]] cv::Mat1f sense_depth(const cv::Mat1f& truth, Random& random) const;

  int width_;
  int height_;
  bool colour_;
  bool has_depth_;
  float image_noise_;
  float vignetting_;
  float depth_noise_;
  std::vector<Ray> rays_;  // with one more row and column, for differences
};

}  // namespace sigmaslam::sim
