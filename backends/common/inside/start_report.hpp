#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace train {

// The line that enter.sh prints before the command starts: train-exec PID [no-variables] [no-command]
struct StartReport {
  // Also the ID of its process group.
  std::int64_t process = 0;
  bool has_program_variables = true;
  bool has_command = true;
};

// Once that line is whole, removes it from `output` together with anything that came before it.
std::optional<StartReport> take_start_report(std::string& output);

}  // namespace train
