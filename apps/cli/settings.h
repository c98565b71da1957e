#pragma once

#include "base/error.h"
#include "command.h"
#include "io/config_file.h"
#include "run/run.h"

namespace sigmaslam::cli {

/// The arguments that `run`, `merge` and `export` share.
struct Settings {
  [[nodiscard]] std::vector<Command::Argument> after(std::vector<Command::Argument> own) {
    own.insert(own.end(),
               {{"--threads", &threads, "The most threads to use; 0 is one for each core"},
                {"--config", &config, "A YAML file of options"},
                {"--set", &assignments, "KEY=VALUE; `sigmaslam options` lists the keys"}});
    return own;
  }

  void apply(RunRequest& request) const {
    constexpr int kMostThreads = 256;
    if (threads < 0 || threads > kMostThreads) {
      throw InputError(fmt::format("--threads must be from 0 to {}", kMostThreads));
    }
    request.threads = threads;
    const OptionTable table = request.option_table();
    if (!config.empty()) load_config(config, table);
    for (const std::string& assignment : assignments) table.set(assignment);
  }

  int threads = 0;
  std::filesystem::path config;
  std::vector<std::string> assignments;
};

}  // namespace sigmaslam::cli
