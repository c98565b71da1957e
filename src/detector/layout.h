#pragma once

#include <opencv2/core/types.hpp>
#include <optional>
#include <span>

#include "inference/model.h"
#include "io/class_names.h"

namespace sigmaslam {

/// How a detector's outputs are to be read.
struct Layout {
  enum class Kind {
    kDetrSoftmax,     // logits with a last class for "nothing", and boxes as shares of the picture
    kDetrSigmoid,     // logits, and such boxes
    kDetrPacked,      // rows of such a box and scores
    kYolo,            // rows, or columns, of a box in pixels and scores
    kYoloObjectness,  // rows of that box, an objectness and scores
    kYoloGrid,        // the same, with each box relative to its cell of the grids
    kYoloFinal,       // rows of two corners in pixels, a score and a class
  };

  Kind kind = Kind::kYolo;
  ClassNames classes;
  std::size_t table = 0;  // the output that holds the scores
  std::size_t boxes = 0;
  bool is_transposed = false;
  std::optional<std::size_t> prototypes;  // of masks; each row then ends with their weights

  [[nodiscard]] bool is_detr() const { return kind <= Kind::kDetrPacked; }
};

/// The cells' sides in YOLO's grids, finest first.
constexpr std::array kYoloStrides{8, 16, 32};

/// From the outputs for a picture of size `input`. Without `classes` they must be COCO's.
/// Throws InputError, with the bare cause.
Layout layout_of(std::span<const Tensor> outputs, cv::Size input,
                 const std::optional<ClassNames>& classes);

}  // namespace sigmaslam
