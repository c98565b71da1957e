#include <memory>

#include "commands.h"
#include "io/files.h"
#include "objects/mapper.h"
#include "objects/observation_file.h"

namespace sigmaslam::cli {
namespace {

constexpr std::size_t kMaxStateBytes = std::size_t{2} << 30;

struct ObjectsArguments {
  std::filesystem::path observations;
  std::filesystem::path out;
  std::string method = ObjectOptions().method;
  std::vector<std::string> settings;
};

ObjectOptions options_of(const ObjectsArguments& arguments) {
  ObjectOptions options;
  OptionTable table;
  table.add_section("objects", options);
  table.set("objects.method", arguments.method);
  for (const std::string& setting : arguments.settings) table.set(setting);
  return options;
}

int map_objects(const ObjectsArguments& arguments) {
  const std::unique_ptr<Mapper> mapper = make_mapper(options_of(arguments), Expiry::kAll);
  ObservationReader reader(arguments.observations);
  if (std::error_code absent;
      std::filesystem::equivalent(arguments.observations, arguments.out, absent)) {
    throw InputError(arguments.out, "is the input; give --out another file");
  }
  std::string states;
  while (const std::optional<ObservationLine> line = reader.next()) {
    const std::vector<Association> associations = mapper->update(line->frame);
    states += format_state(*line, mapper->objects(), associations);
    if (states.size() > kMaxStateBytes) {
      throw InputError(arguments.observations,
                       fmt::format("the states pass 2 GB at {} s, as each line lists every object; "
                                   "split the file",
                                   line->seconds));
    }
  }
  write_file(arguments.out, states);
  for (const auto& [kind, tally] : reader.skips().tallies()) {
    fmt::println(stderr, "warning: skipped {} of the {}; the first is in {}", tally.count, kind,
                 tally.first);
  }
  return 0;
}

}  // namespace

Command objects_command() {
  const auto arguments = std::make_shared<ObjectsArguments>();
  return {.name = "objects",
          .help = "Map objects from 3D observations, frame by frame",
          .arguments = {{"observations", &arguments->observations, "JSON lines, one a frame", true},
                        {"--out", &arguments->out, "JSON lines: the map after each frame", true},
                        {"--method", &arguments->method, "The value of objects.method"},
                        {"--set", &arguments->settings, "KEY=VALUE, for a key under objects."}},
          .run = [arguments] { return map_objects(*arguments); }};
}

}  // namespace sigmaslam::cli
