#include "detector/detector.h"

#include "base/error.h"
#include "detector/decoding.h"
#include "detector/feed.h"
#include "io/yaml.h"

namespace sigmaslam {
namespace {

using Kind = Layout::Kind;

/// Ultralytics writes "{0: 'person', 1: 'bicycle'}", and a list serves too. Both are YAML.
std::optional<ClassNames> own_names(const Model& model) {
  const auto text = model.metadata().find("names");
  if (text == model.metadata().end()) return std::nullopt;
  ClassNames names = ClassNames::listed_in(
      YamlField::parse(text->second, model.name() + ", its metadata 'names'"));
  if (names.size() == 0) return std::nullopt;
  return names;
}

std::string usual_input(const Layout& layout) {
  // Of the models without a class for "nothing", those that count as COCO does follow DETR itself.
  const bool is_like_detr = layout.kind == Kind::kDetrSigmoid &&
                            layout.classes.size() == ClassNames::coco_categories().size();
  if (layout.kind == Kind::kDetrSoftmax || is_like_detr) return "imagenet";
  return layout.kind == Kind::kYoloGrid ? "bgr-bytes" : "unit";
}

double usual_min_score(const Layout& layout) {
  if (layout.kind == Kind::kDetrSoftmax) return 0.7;
  return layout.is_detr() ? 0.4 : 0.3;
}

/// Puts the file's name before an error's cause.
template <class Work>
auto naming(const std::filesystem::path& file, Work work) {
  try {
    return work();
  } catch (const InputError& cause) {
    throw InputError(file, cause.what());
  }
}

}  // namespace

struct Detector::Parts {
  Model model;
  Feed feed;
  Layout layout;
  std::vector<TensorShape> shapes;  // of the outputs
  std::string input;
  double min_score = 0;
};

Detector::Detector(const DetectorRequest& request) {
  Model model = Model::from_file(request.model, request.device);
  const std::optional<ClassNames> classes =
      request.classes.empty() ? own_names(model) : ClassNames(request.classes);
  Feed feed = naming(request.model, [&] { return Feed(model.inputs()); });
  const std::vector<Tensor> outputs = model.run(feed.tensors());
  const Layout layout =
      naming(request.model, [&] { return layout_of(outputs, feed.size(), classes); });
  parts_ = std::make_unique<Parts>(std::move(model), std::move(feed), layout);
  for (const Tensor& output : outputs) parts_->shapes.push_back(output.shape);
  parts_->input = request.input == "auto" ? usual_input(layout) : request.input;
  parts_->min_score = request.min_score > 0 ? request.min_score : usual_min_score(layout);
}

Detector::~Detector() = default;

std::vector<Detection> Detector::detect(const View& picture) {
  auto& [model, feed, layout, shapes, input, min_score] = *parts_;
  const cv::Rect filled = feed.fill(picture, layout.is_detr(), input);
  const std::vector<Tensor> outputs = model.run(feed.tensors());
  // A model that prunes its own boxes may give any number of rows.
  if (layout.kind == Kind::kYoloFinal && outputs[layout.table].shape.size() == 3) {
    shapes[layout.table][1] = outputs[layout.table].shape[1];
  }
  if (!std::ranges::equal(outputs, shapes, {}, &Tensor::shape)) {
    throw InputError(model.name(), "the shapes of its outputs change from picture to picture");
  }
  std::vector<Detection> detections = decode_outputs(outputs, layout, feed.size(), min_score);
  // A pixel's coordinates are those of its centre.
  const auto x_of = [&](double x) {
    return (x - filled.x) * picture.grey.cols / filled.width - 0.5;
  };
  const auto y_of = [&](double y) {
    return (y - filled.y) * picture.grey.rows / filled.height - 0.5;
  };
  for (Detection& box : detections) {
    box.x1 = x_of(box.x1);
    box.y1 = y_of(box.y1);
    box.x2 = x_of(box.x2);
    box.y2 = y_of(box.y2);
  }
  return detections;
}

}  // namespace sigmaslam
