#pragma once

#include <cstdint>
#include <vector>

#include "cli/flags/flag_value.hpp"

namespace train::cli {

struct Draft;

// Flags that stand together in the help. A command takes whole groups.
enum class Group : std::uint8_t {
  where,
  program,
  code,
  size,
  data,
  environment,
  policy,
  ai_platform,
  vertex,
  google_job,
  local_train,
  submitting,
  waiting,
  logs,
  listing,
  removing,
  folders,
  backend,
  login,
  output,
  gcloud,
};

struct Flag {
  Setting setting;
  Group group;
  // Null for a flag that does not describe the job.
  void (*apply)(Draft& draft, const Use& use) = nullptr;
};

// Every flag once, in the order in which they are applied to a job.
const std::vector<Flag>& flags();
// Null for an unknown name.
const Flag* find_flag(std::string_view name);
std::string_view title_of(Group group);

}  // namespace train::cli
