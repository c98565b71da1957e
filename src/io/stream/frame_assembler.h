#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "io/stream/sensors.h"
#include "io/stream/view_decoder.h"

namespace sigmaslam {

/// Gives each picture of the first camera its partners: the other cameras' pictures, the depth
/// image and the boxes that are nearest in time. No partner serves two frames.
class FrameAssembler {
 public:
  /// Takes the sources out of `sensors`.
  FrameAssembler(Sensors& sensors, const InputOptions& options, Skips& skips);

  std::optional<PendingFrame> next();

  /// The first camera's next picture, if there is one; it stays in its place.
  const StoredImage* upcoming() { return first_.peek(0); }

 private:
  std::optional<StoredImage> take_picture(OrderedStream<StoredImage>& camera, Stamp stamp);
  std::optional<StoredImage> take_depth(Stamp stamp);
  std::optional<std::vector<Detection>> take_boxes(Stamp stamp);
  void drop_unpaired(OrderedStream<StoredImage>& images);
  void skip_frame(const StoredImage& picture, OrderedStream<StoredImage>& lacking);

  Skips* skips_;
  std::shared_ptr<const ViewDecoder> decoder_;
  OrderedStream<StoredImage> first_;
  std::vector<OrderedStream<StoredImage>> others_;
  std::optional<OrderedStream<StoredImage>> depth_;
  std::optional<OrderedStream<StampedDetections>> boxes_;
  Stamp period_;  // the shortest time between two of the first camera's pictures so far
  std::optional<Stamp> last_frame_;
  std::string first_lack_;
};

}  // namespace sigmaslam
