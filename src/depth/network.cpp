#include "depth/network.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "base/error.h"

#include "depth/map_pixels.h"

namespace sigmaslam {
namespace {

bool holds_planes(const Port& port, int planes) {
  return port.type == Port::Type::kFloat && port.shape.size() == 4 && port.shape[0] <= 1 &&
         port.shape[1] == planes;
}

[[noreturn]] void refuse(const Model& model, std::string_view wanted) {
  const auto list = [](const std::vector<Port>& ports) {
    std::vector<std::string> texts(ports.size());
    std::ranges::transform(ports, texts.begin(), &Port::text);
    return fmt::format("({})", fmt::join(texts, "; "));
  };
  throw InputError(model.name(), fmt::format("the model takes {} and gives {}, but it must {}. See "
                                             "docs/networks.md",
                                             list(model.inputs()), list(model.outputs()), wanted));
}

/// `planes` lie one under the other.
Tensor tensor_of(std::string name, const cv::Mat1f& planes, cv::Size size) {
  return {std::move(name),
          {1, planes.rows / size.height, size.height, size.width},
          std::span(planes[0], planes.total())};
}

cv::Mat1f image_of(const Model& model, const Tensor& output, cv::Size size) {
  const TensorShape& shape = output.shape;
  if (output.values.index() != 0 || std::ssize(output.floats()) != size.area() ||
      shape.size() < 2 || shape.back() != size.width) {
    throw InputError(
        model.name(),
        fmt::format("the output {} has the shape [{}], but must be float[1, 1, {}, {}]",
                    output.name, fmt::join(shape, ", "), size.height, size.width));
  }
  cv::Mat1f image(size);
  std::ranges::copy(output.floats(), image[0]);
  return image;
}

/// The first output, and the one named sigma.
Disparity run_model(Model& model, const std::vector<Tensor>& inputs, cv::Size size) {
  const std::vector<Tensor> outputs = model.run(inputs);
  const auto given = std::ranges::find(outputs, "sigma", &Tensor::name);
  Disparity result{image_of(model, outputs.at(0), size), given == outputs.end()
                                                             ? cv::Mat1f(size, kConstantSigma)
                                                             : image_of(model, *given, size)};
  const auto checked = [](float value, float sigma) {
    return std::abs(value) < kUnknownDisparity && sigma > 0 ? sigma : kUnknownDisparity;
  };
  map_pixels(result.sigma, checked, result.value, result.sigma);
  result.value.setTo(kUnknownDisparity, result.sigma == kUnknownDisparity);
  return result;
}

}  // namespace

Model load_model(const std::string& file, std::string_view built_in, std::string_view device) {
  return file.empty() ? Model::from_bytes(built_in, "the built-in depth network", device)
                      : Model::from_file(file, device);
}

bool ChoiceNetwork::is_one(const Model& model) {
  return std::ranges::count(model.inputs(), "cues", &Port::name) > 0;
}

ChoiceNetwork::ChoiceNetwork(Model model, std::string_view output) : model_(std::move(model)) {
  const auto takes = [&](std::string_view name, int planes) {
    return std::ranges::any_of(model_.inputs(), [&](const Port& port) {
      return port.name == name && holds_planes(port, planes) && port.shape[2] < 0 &&
             port.shape[3] < 0;
    });
  };
  const std::vector<Port>& outputs = model_.outputs();
  if (model_.inputs().size() != 2 || !takes("cues", NetworkInput::kCues) ||
      !takes("candidates", NetworkInput::kCandidates) || outputs.size() != 2 ||
      outputs[0].name != output || outputs[1].name != "sigma") {
    refuse(model_, fmt::format("take (cues float[1, {}, ?, ?]; candidates float[1, {}, ?, ?]) and "
                               "give ({}; sigma)",
                               NetworkInput::kCues, NetworkInput::kCandidates, output));
  }
}

Disparity ChoiceNetwork::run(const NetworkInput& input) {
  const cv::Size size = input.size();
  return run_model(
      model_,
      {tensor_of("cues", input.cues(), size), tensor_of("candidates", input.candidates(), size)},
      size);
}

PictureNetwork::PictureNetwork(Model model) : model_(std::move(model)) {
  const std::vector<Port>& inputs = model_.inputs();
  const auto is_picture = [&](const Port& port) {
    return (holds_planes(port, 3) || holds_planes(port, 1)) && port.shape == inputs[0].shape;
  };
  if (inputs.size() != 2 || !std::ranges::all_of(inputs, is_picture)) {
    refuse(model_, "take the left and the right picture, each as float[1, 3 or 1, height, width]");
  }
}

Disparity PictureNetwork::run(const cv::Mat& left, const cv::Mat& right) {
  constexpr int kSizeStep = 32;
  // Pictures are stretched to a side that the model fixes, and padded along one that it does not.
  const std::vector<Port>& ports = model_.inputs();
  const TensorShape& shape = ports[0].shape;
  const auto side = [](std::int64_t fixed, int free) {
    return fixed > 0 ? static_cast<int>(fixed) : free;
  };
  const cv::Size used(side(shape[3], left.cols), side(shape[2], left.rows));
  const cv::Size padded(side(shape[3], cv::alignSize(left.cols, kSizeStep)),
                        side(shape[2], cv::alignSize(left.rows, kSizeStep)));
  const auto planes_of = [&](const cv::Mat& picture) {
    cv::Mat fitted;
    cv::resize(picture, fitted, used, 0, 0, cv::INTER_AREA);
    cv::copyMakeBorder(fitted, fitted, 0, padded.height - used.height, 0, padded.width - used.width,
                       cv::BORDER_REPLICATE);
    if (fitted.channels() != shape[1]) {
      cv::cvtColor(fitted, fitted, shape[1] == 3 ? cv::COLOR_GRAY2RGB : cv::COLOR_RGB2GRAY);
    }
    std::vector<cv::Mat> channels;
    cv::split(fitted, channels);
    cv::Mat planes;
    cv::vconcat(channels, planes);
    return cv::Mat1f(planes);
  };
  const cv::Mat1f lefts = planes_of(left);
  const cv::Mat1f rights = planes_of(right);
  Disparity result = run_model(
      model_, {tensor_of(ports[0].name, lefts, padded), tensor_of(ports[1].name, rights, padded)},
      padded);
  for (cv::Mat1f* const image : {&result.value, &result.sigma}) {
    cv::Mat1f full;
    cv::resize((*image)(cv::Rect({}, used)), full, left.size(), 0, 0, cv::INTER_NEAREST_EXACT);
    *image = full * (1.0 * left.cols / used.width);
  }
  return result;
}

}  // namespace sigmaslam
