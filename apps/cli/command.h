#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace sigmaslam::cli {

/// A subcommand as plain data, so that only main.cpp compiles the argument parser.
struct Command {
  using Target = std::variant<bool*, int*, double*, std::string*, std::filesystem::path*,
                              std::optional<int>*, std::optional<double>*,
                              std::vector<std::string>*, std::vector<std::filesystem::path>*>;

  struct Argument {
    std::string name;  // "--option", or "positional"
    Target target;     // a bool makes a flag; a vector may be repeated
    std::string help;
    bool required = false;
  };

  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  std::function<int()> run;  // gives the exit status, and owns what the targets point to
  std::vector<Command> subcommands;
};

}  // namespace sigmaslam::cli
