#include "io/recording.h"

#include <opencv2/core.hpp>

#include "io/bag/bag_sensors.h"
#include "io/detection_file.h"
#include "io/folders/folders.h"
#include "io/stream/frame_assembler.h"
#include "io/text.h"

namespace sigmaslam {
namespace {

Sensors find_sensors(const RecordingRequest& request) {
  std::error_code error;
  if (!std::filesystem::exists(request.path, error)) {
    throw InputError(request.path, error ? error.message() : "there is no such file or folder");
  }
  const Calibration given = read_calibration(request.calibration);
  for (const auto open :
       {open_euroc, open_tum_rgbd, open_kitti_odometry, open_kitti_raw, open_bag}) {
    if (auto sensors = open(request, given)) return *std::move(sensors);
  }
  throw InputError(request.path,
                   "is no recording that SigmaSLAM reads. It looks for a bag (.bag, .db3, .mcap), "
                   "cam0 or mav0/cam0 (EuRoC, TUM-VI), rgb.txt (TUM RGB-D), and image_0 or "
                   "image_00 (KITTI)");
}

/// Merges the IMU's samples and the frames by stamp.
class MergedRecording final : public Recording {
 public:
  MergedRecording(Sensors sensors, const InputOptions& options)
      : sensors_(std::move(sensors)), frames_(sensors_, options, skips_) {
    sensors_.rig.cameras[0].has_depth = sensors_.depth.has_value();
    if (sensors_.imu)
      imu_ = std::make_unique<OrderedStream<ImuSample>>(*sensors_.imu, skips_, "imu_samples");
    warn_of_unused_bits(options.image_bits);
  }

  void use(DetectionFile detections) {
    skips_.merge(detections.skips());
    detections_ = std::move(detections);
  }

  [[nodiscard]] const Rig& rig() const override { return sensors_.rig; }
  [[nodiscard]] std::string format() const override { return sensors_.format; }
  [[nodiscard]] std::optional<std::size_t> frame_count() const override {
    return sensors_.frame_count;
  }
  [[nodiscard]] bool has_detections() const override { return detections_ || sensors_.detections; }
  [[nodiscard]] const std::string& body_frame() const override { return sensors_.body_frame; }
  [[nodiscard]] const Skips& skips() const override { return skips_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const override {
    return sensors_.warnings;
  }

  std::optional<Item> next() override {
    if (!frame_) frame_ = frames_.next();
    const ImuSample* sample = imu_ ? imu_->front() : nullptr;
    if (sample != nullptr && (!frame_ || sample->stamp <= frame_->stamp)) return imu_->pop();
    if (!frame_) return std::nullopt;
    if (detections_) frame_->detections = detections_->find(frame_->name, frame_->stamp);
    return *std::exchange(frame_, std::nullopt);
  }

 private:
  /// A 10-bit or 12-bit camera's pictures look black when they are read as 16 bits.
  void warn_of_unused_bits(int bits) {
    const StoredImage* first = frames_.upcoming();
    cv::Mat image;
    try {
      if (first != nullptr) image = first->load();
    } catch (const InputError&) {
      return;  // whoever decodes the frame hears of it
    }
    if (image.empty() || image.depth() != CV_16U) return;
    const double brightest = cv::norm(image, cv::NORM_INF);
    if (brightest * 16 >= 1 << bits) return;
    sensors_.warnings.push_back(fmt::format(
        "{}: the brightest pixel is {} of {}. If the camera has fewer than {} bits, say how many "
        "with --set input.image_bits=N",
        first->place, brightest, (1 << bits) - 1, bits));
  }

  Sensors sensors_;
  Skips skips_;
  FrameAssembler frames_;
  std::unique_ptr<OrderedStream<ImuSample>> imu_;
  std::optional<DetectionFile> detections_;
  std::optional<PendingFrame> frame_;
};

/// Reads on until a frame has boxes, which is usually the first.
void require_match(const DetectionFile& detections, const RecordingRequest& request) {
  const Source<StoredImage> pictures = find_sensors(request).cameras[0];
  std::string example;
  while (const auto reading = pictures.read()) {
    const auto& picture = reading->value;
    if (!picture) continue;
    if (detections.find(picture->name, picture->stamp)) return;
    example = picture->name.empty() ? format_seconds(picture->stamp) + ".png" : picture->name;
  }
  throw InputError(request.detections,
                   fmt::format("matches no frame of the recording: it has names like {}, and the "
                               "frames have names like {}",
                               excerpt(detections.example()), excerpt(example)));
}

}  // namespace

std::unique_ptr<Recording> open_recording(const RecordingRequest& request) {
  auto recording = std::make_unique<MergedRecording>(find_sensors(request), request.options);
  if (!request.detections.empty()) {
    const Camera& camera = recording->rig().cameras[0].model;
    DetectionFile detections(request.detections, request.classes,
                             {camera.width(), camera.height()});
    require_match(detections, request);
    recording->use(std::move(detections));
  }
  return recording;
}

}  // namespace sigmaslam
