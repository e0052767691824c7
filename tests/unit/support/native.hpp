#pragma once

#include <string>

#include "core/base/text.hpp"

namespace train::cli {

// One native file, and what `train submit --dry-run=spec` makes of it.
struct Conversion {
  std::string file;
  Strings flags;
  // As YAML, the job file's keys that matter; null for one that must be absent.
  std::string job = "{}";
  // Part of the job's command, and part of a warning or an error.
  std::string command;
  std::string message;
  bool is_refused = false;
};

void check_conversion(const Conversion& conversion, const std::string& file_name = "job.yaml");

}  // namespace train::cli
