#pragma once

#include "cli/flags/flag.hpp"

// The flags that describe a job.
namespace train::cli {

std::vector<Flag> ai_platform_flags();
std::vector<Flag> vertex_flags();
std::vector<Flag> own_flags();

// Short forms for the tables.
inline Setting shaped(Setting::Shape shape, Setting setting) {
  setting.shape = shape;
  return setting;
}

inline Setting repeating(Setting setting) {
  setting.repeats = true;
  return setting;
}

inline Setting maybe_empty(Setting setting) {
  setting.may_be_empty = true;
  return setting;
}

inline Setting local_path(Setting setting) {
  setting.trust = Setting::Trust::path_in_project;
  return setting;
}

}  // namespace train::cli
