#include "sigmaslam/recording.h"

#include "api/conversions.h"
#include "run/map_commands.h"
#include "run/read_ahead.h"
#include "run/run.h"

namespace sigmaslam::v1 {
namespace {

RunRequest run_request(const Source& source, const Config& config) {
  RunRequest request = request_of(config);
  request.recording.path = source.path;
  request.recording.calibration = source.calibration;
  request.recording.detections = source.detections;
  request.recording.classes = source.classes;
  return request;
}

}  // namespace

struct Recording::State {
  explicit State(const RunRequest& request)
      : arena(request.threads),
        recording(open_recording(request.recording)),
        reader(std::in_place, *recording, true, clock) {}
  ~State() {
    arena.run([&] { reader.reset(); });
  }

  Arena arena;
  std::unique_ptr<core::Recording> recording;
  StageClock clock;
  std::optional<ReadAhead> reader;
};

Recording::Recording(const Source& source, const Config& config)
    : state_(guarded([&] { return std::make_unique<State>(run_request(source, config)); })) {}

Recording::~Recording() = default;

Rig Recording::rig() const { return outward(state_->recording->rig()); }

std::optional<Recording::Step> Recording::next() {
  return state_->arena.run([&]() -> std::optional<Step> {
    std::vector<core::ImuSample> samples;
    while (const auto step = state_->reader->next()) {
      samples.insert(samples.end(), step->samples.begin(), step->samples.end());
      if (step->frame) return Step{outward_all(samples), outward(*step->frame)};
    }
    return std::nullopt;
  });
}

std::vector<std::string> Recording::warnings() const {
  return state_->arena.run([&] {
    std::vector<std::string> warnings = state_->recording->warnings();
    Skips skips = state_->recording->skips();
    skips.merge(state_->reader->skips());
    for (const auto& [kind, tally] : skips.tallies())
      warnings.push_back(
          fmt::format("{} skipped: {}. The first: {}", kind, tally.count, tally.first));
    return warnings;
  });
}

Result run(const Run& request) {
  RunRequest own = run_request(request.source, request.config);
  own.out = request.out;
  own.poses = request.poses;
  own.masks = request.masks;
  RunResult result = with_arena(1, [&] {
    return run_recording(own, [&](const RunProgress& progress) {
      return !request.goes_on || request.goes_on(progress.frames);
    });
  });
  if (result.error) throw InputError(*result.error);
  return outward(std::move(result));
}

std::vector<std::string> merge(const std::vector<std::filesystem::path>& maps,
                               const std::filesystem::path& out, const Config& config) {
  return with_arena(config.threads,
                    [&] { return merge_map_files(maps, out, request_of(config).options).notes; });
}

}  // namespace sigmaslam::v1
