#include "pipeline/slam.h"

#include <fmt/format.h>

#include "base/error.h"
#include "pipeline/dense_mapper.h"
#include "pipeline/loaded_map.h"
#include "pipeline/pose_source.h"
#include "store/map_file.h"
#include "store/run_name.h"

namespace sigmaslam {
namespace {

void check_start(const MapStart& start, bool has_given_poses) {
  if (!start.map) {
    if (start.localise_only) throw InputError("localising only needs a map to start from");
  } else if (!has_given_poses) {
    if (start.map->places.empty()) {
      throw InputError(
          "the map has no places to relocalise by: its pictures were blank, or it was made along "
          "given poses with one camera and no depth");
    }
  } else if (start.localise_only) {
    throw InputError("with given poses there is nothing to localise");
  } else if (!start.map->runs.front().given_poses) {
    throw InputError(
        "given poses can only extend a map that was made along given poses, in the same frame; "
        "run without the map, and merge the two");
  }
}

/// All that is known of a frame that is tracked, but not in the map.
Estimate without_place(const Estimate& estimate) {
  return {.stamp = estimate.stamp,
          .status = TrackingStatus::kRelocalising,
          .smooth_from_body = estimate.smooth_from_body};
}

}  // namespace

Slam::Slam(const Rig& rig, const SlamOptions& options, std::optional<Trajectory> poses,
           MapStart start)
    : rig_(rig), options_(options), start_(std::move(start)), name_(std::make_unique<RunName>()) {
  check_start(start_, poses.has_value());
  poses_ = poses ? given_poses(rig, std::move(*poses), options, start_, clock_)
                 : estimated_poses(rig, options, start_, clock_);
  if (start_.localise_only) options_.objects.detector.clear();
  if (start_.map) {
    result_.start_map = {.localise_only = start_.localise_only};
    options_.map.volume.voxel_size = LoadedMap(*start_.map, {.map = options.map})
                                         .submaps()
                                         .snapshot()
                                         ->options()
                                         .volume.voxel_size;
  }
  replace_dense();
  if (start_.localise_only) adopt_dense(start_.map->graph.poses);
}

Slam::~Slam() = default;

void Slam::add(const ImuSample& sample) {
  ++result_.imu_samples;
  poses_->add(sample);
}

Estimate Slam::add(const Frame& frame) {
  name_->add(frame);
  const Estimate estimate = poses_->locate(frame);
  has_tracked_ |= estimate.has_pose();
  const bool is_adrift = start_.map && estimate.has_pose() && !poses_->placement().of_last;
  if (!is_in_world() && estimate.has_pose() && !is_adrift) {
    enter_map();
    result_.start_map->relocalised_at = frame.stamp;
  }
  const Estimate& told =
      result_.causal.emplace_back(is_adrift ? without_place(estimate) : estimate);
  // Until it enters the map, the run maps by itself. After that, a guessed pose would spoil the
  // map.
  if (!start_.localise_only) dense().offer(frame, is_in_world() ? told : estimate, *poses_);
  return told;
}

void Slam::replace_dense() {
  dense_ = mappers_.emplace_back(std::make_unique<DenseMapper>(rig_, options_, clock_)).get();
}

void Slam::adopt_dense(const KeyframePoses& poses) {
  const DenseParts& parts = start_.map->dense;
  if (MapStage* submaps = dense().map()) submaps->adopt(parts.submaps, poses);
  if (parts.objects) dense().objects().adopt(*parts.objects, poses, name_->id());
}

void Slam::enter_map() {
  has_relocalised_ = true;
  if (start_.localise_only) return;
  dense().flush(*poses_);
  // What a lost piece has mapped would land where that piece was guessed to be.
  if (!poses_->placement().of_all) replace_dense();
  name_->settle(start_.map->runs);
  adopt_dense(poses_->keyframe_poses());
}

RunResult Slam::finish() {
  dense().close(*poses_);
  poses_->finish(result_);
  if (!is_in_world() && has_tracked_ && poses_->placement().of_any) enter_map();
  if (start_.map) result_.up = start_.map->up;
  if (!is_in_world()) {
    result_.trajectory.clear();
  } else if (!start_.localise_only) {
    dense().finish(poses_->keyframe_poses(), result_);
  }
  warn_of_missing_poses();
  result_.stages = clock_.stages();
  return std::move(result_);
}

void Slam::warn_of_missing_poses() {
  constexpr double kUsualShare = 0.9;
  const std::size_t frames = result_.causal.size();
  const std::size_t poses = result_.trajectory.size();
  if (!is_in_world()) {
    result_.warnings.emplace_back(
        "the run never relocalised: no place of the map was recognised beyond doubt, so no frame "
        "has a pose in it, and the map is as it was");
  } else if (static_cast<double>(poses) < kUsualShare * static_cast<double>(frames)) {
    result_.warnings.push_back(fmt::format(
        "{} of {} frames have no pose: {}", frames - poses, frames,
        result_.given_poses ? "the given poses do not cover them"
        : start_.map        ? "tracking had not started, or was lost and did not find the map again"
                            : "tracking had not started, or was lost"));
  }
}

Motion Slam::motion() const { return poses_->motion(); }

const KeyframeRecord* Slam::new_keyframe() const { return poses_->new_keyframe(); }

KeyframePoses Slam::keyframe_poses() const {
  return is_in_world() ? poses_->keyframe_poses() : KeyframePoses();
}

Trajectory Slam::trajectory() const { return is_in_world() ? poses_->trajectory() : Trajectory(); }

std::vector<std::pair<KeyframeId, KeyframeId>> Slam::loops() const {
  return is_in_world() ? poses_->loops() : decltype(loops())();
}

std::size_t Slam::shed_keyframes() const { return poses_->shed_keyframes(); }

StoredMap Slam::map() {
  if (!has_tracked_) throw InputError("there is no map yet: no frame has had a pose");
  if (start_.localise_only && has_relocalised_) return *start_.map;
  StoredMap map = has_relocalised_ ? *start_.map : StoredMap();
  RunChart chart = poses_->chart();
  chart.run.id = name_->id();
  map.add(std::move(chart));
  if (!start_.localise_only) {
    dense().settle();
    // A run without a dense map passes on that of its map.
    if (const MapStage* submaps = dense().map()) map.dense.submaps = submaps->save(name_->id());
    map.dense.objects = dense().objects().save(name_->id());
  }
  map.compact();
  return map;
}

void Slam::save(const std::filesystem::path& file) {
  if (has_tracked_ && !has_map()) {
    throw InputError(file, "is not written: the run has not relocalised in its map yet");
  }
  write_map(file, map());
}

}  // namespace sigmaslam
