#include <CLI/CLI.hpp>
#include <csignal>
#include <opencv2/core/utility.hpp>

#include "base/error.h"
#include "commands.h"

namespace sigmaslam::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

void add_argument(CLI::App& app, const Command::Argument& argument) {
  std::visit(
      [&]<class Value>(Value* target) {
        if constexpr (std::is_same_v<Value, bool>) {
          app.add_flag(argument.name, *target, argument.help);
        } else {
          CLI::Option* option = app.add_option(argument.name, *target, argument.help);
          option->required(argument.required);
          if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
            option->capture_default_str();
          }
          // Else a repeatable option would swallow the positional argument after it.
          if (argument.name.starts_with("-")) option->allow_extra_args(false);
        }
      },
      argument.target);
}

void add_commands(CLI::App& parent, const std::vector<Command>& commands, int& status) {
  for (const Command& command : commands) {
    CLI::App& app = *parent.add_subcommand(command.name, command.help);
    for (const Command::Argument& argument : command.arguments) add_argument(app, argument);
    add_commands(app, command.subcommands, status);
    app.require_subcommand(command.run ? 0 : 1, 1);
    if (command.run) {
      app.callback([&] {
        if (app.get_subcommands().empty()) status = command.run();
      });
    }
  }
}

int execute(int argc, char** argv) {
  CLI::App app("Cameras and an IMU in; a trajectory, a dense map and objects out.", "sigmaslam");
  app.set_version_flag("--version", SIGMASLAM_VERSION);
  app.require_subcommand(0, 1);  // so that a wrong word is named
  int status = 0;
  const std::vector<Command> commands = all_commands();
  add_commands(app, commands, status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  }
  if (!app.get_subcommands().empty()) return status;
  fmt::print(stderr, "{}", app.help());
  return kBadInput;
}

}  // namespace
}  // namespace sigmaslam::cli

int main(int argc, char** argv) {
  cv::setNumThreads(0);           // threads are ours to hand out
  cv::ipp::setUseIPP(false);      // it asks the CPU what it is on each call, which is slow in a VM
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is then an error like a full disk
  try {
    return sigmaslam::cli::execute(argc, argv);
  } catch (const sigmaslam::InputError& error) {
    fmt::println(stderr, "error: {}", error.what());
    return sigmaslam::cli::kBadInput;
  } catch (const std::exception& error) {
    fmt::println(stderr, "error: {}", error.what());
    return sigmaslam::cli::kFailure;
  }
}
