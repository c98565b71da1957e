#pragma once

#include "command.h"

namespace sigmaslam::cli {

Command run_command();
Command merge_command();
Command info_command();
Command export_command();
Command check_command();
Command depth_command();
Command objects_command();
Command simulate_command();
Command options_command();

Command eval_command();
Command eval_depth_command();
Command eval_mesh_command();
Command eval_objects_command();

inline std::vector<Command> all_commands() {
  return {run_command(),      merge_command(),  info_command(),    export_command(),
          depth_command(),    check_command(),  objects_command(), eval_command(),
          simulate_command(), options_command()};
}

}  // namespace sigmaslam::cli
