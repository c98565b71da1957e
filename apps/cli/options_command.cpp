#include <fmt/format.h>

#include "commands.h"
#include "run/run.h"
#include "sim/sim_options.h"

namespace sigmaslam::cli {

Command options_command() {
  return {.name = "options",
          .help = "List the options of `run` and `simulate`, as a Markdown table",
          .run = [] {
            RunRequest defaults;
            OptionTable table = defaults.option_table();
            SimOptions simulation;
            table.add_section("sim", simulation);
            fmt::println("| Key | Default | Allowed | Meaning |\n|---|---|---|---|");
            for (const OptionTable::Option& option : table.options()) {
              fmt::println("| `{}` | {}{}{} | {} | {}{} |", option.key, option.value(),
                           option.unit.empty() ? "" : " ", option.unit, option.allowed(),
                           option.meaning, option.meaning.ends_with('.') ? "" : ".");
            }
            return 0;
          }};
}

}  // namespace sigmaslam::cli
