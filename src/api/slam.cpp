#include "api/map.h"
#include "api/session.h"
#include "pipeline/dense_mapper.h"
#include "pipeline/map_stage.h"
#include "pipeline/object_stage.h"
#include "run/resources.h"
#include "run/result_folder.h"
#include "store/map_file.h"

namespace sigmaslam::v1 {
namespace {

MapStart start_of(const RunRequest& request) {
  if (request.map.empty()) {
    if (request.localise_only) throw InputError("localise_only needs a map");
    return {};
  }
  return {std::make_shared<StoredMap>(core::read_map(request.map)), request.localise_only};
}

}  // namespace

Session::State::State(core::Rig own_rig, const RunRequest& request)
    : rig(std::move(own_rig)),
      converter(rig),
      start_map(request.map),
      maps_apart(!request.map.empty() && !request.localise_only),
      extrapolator(rig),
      arena(request.threads),
      slam(arena.run([&] {
        return std::make_unique<core::Slam>(rig, request.options, std::nullopt, start_of(request));
      })) {}

Session::State::~State() {
  arena.run([&] { slam.reset(); });
}

Estimate Session::State::track(const core::Frame& frame, Stamp shift) {
  clock_shift = shift;
  const core::Estimate estimate = slam->add(frame);
  if (slam->has_map()) maps_apart = false;
  return extrapolator.restart(estimate, slam->motion(), shift);
}

Session::Session(std::unique_ptr<State> state) : state_(std::move(state)) {}

Session::~Session() = default;

std::optional<Estimate> Session::predict() const { return state_->extrapolator.newest(); }

bool Session::has_dense_map() const { return state_->slam->dense().map() != nullptr; }

Map Session::map() const {
  const bool is_apart = state_->maps_apart;
  const MapStage* stage = state_->slam->dense().map();
  if (stage == nullptr) throw InputError("there is no dense map: dense.enabled is false");
  return map_of(is_apart ? std::make_shared<const SubmapSet>(MapOptions()) : stage->snapshot(),
                state_->arena.threads());
}

std::vector<Object> Session::objects() const {
  if (state_->maps_apart) return {};
  return outward_all(state_->slam->dense().objects().objects());
}

Associations Session::associations() const {
  if (state_->maps_apart) return {};
  Associations last = outward(state_->slam->dense().objects().last_frame());
  if (last.stamp != 0) last.stamp -= state_->clock_shift;
  return last;
}

std::vector<StampedPose> Session::trajectory() const {
  return outward_all(state_->drive([](core::Slam& slam) { return slam.trajectory(); }));
}

std::vector<Loop> Session::loops() const {
  return state_->drive([](core::Slam& slam) {
    const KeyframePoses poses = slam.keyframe_poses();
    std::vector<Loop> ends;
    for (const auto& [from, to] : slam.loops())
      ends.push_back({outward(poses.at(from).translation()), outward(poses.at(to).translation())});
    return ends;
  });
}

void Session::save(const std::filesystem::path& file) const {
  const StoredMap map = state_->arena.run([&] {
    if (!state_->slam->has_map())
      throw InputError("there is no map to save: no frame has had a pose yet");
    return state_->slam->map();
  });
  with_arena(1, [&] { write_map(file, map); });
}

Result Session::finish(const std::filesystem::path& out) {
  return outward(state_->drive([&](core::Slam& slam) {
    std::optional<ResultFolder> folder;
    if (!out.empty()) folder.emplace(out, std::span(&state_->start_map, 1));
    state_->is_finished = true;
    RunResult result = slam.finish();
    if (slam.has_map()) state_->maps_apart = false;
    result.recording = "pushed frames";
    result.format = "API";
    result.threads = state_->arena.threads();
    if (result.start_map) result.start_map->file = state_->start_map.string();
    note_resources(state_->start, result);
    // A result without a pose must not replace an earlier one.
    if (folder && result.trajectory.empty())
      throw InputError("no frame has a pose, so nothing was written");
    if (folder) folder->save(result, slam);
    return result;
  }));
}

Slam::Slam(const Rig& rig, const Config& config)
    : Session(guarded([&] { return std::make_unique<State>(inward(rig), request_of(config)); })) {}

void Slam::add(const ImuSample& sample) {
  const core::ImuSample own = state().converter.sample(sample);
  state().drive([&](core::Slam& slam) {
    advance(state().last_sample, own.stamp, "IMU sample");
    slam.add(own);
    state().extrapolator.add(own, 0);
  });
}

Estimate Slam::add(const Frame& frame) {
  return state().drive([&](core::Slam& /*slam*/) {
    const core::Frame own = state().converter.frame(frame);
    advance(state().last_frame, own.stamp, "frame");
    return state().track(own, 0);
  });
}

std::vector<Track> Slam::tracks() const {
  return state().drive([](core::Slam& slam) {
    std::vector<Track> tracks;
    if (const KeyframeRecord* keyframe = slam.new_keyframe()) {
      for (const KeyframeRecord::Point& point : keyframe->points)
        tracks.push_back({point.landmark.id, point.camera, outward(point.pixel)});
    }
    return tracks;
  });
}

}  // namespace sigmaslam::v1
