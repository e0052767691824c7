#pragma once

#include <optional>
#include <string>

#include "core/backend/identity.hpp"
#include "core/base/reporter.hpp"
#include "core/code/archive.hpp"
#include "core/code/bundle.hpp"
#include "core/spec/job_spec.hpp"
#include "core/storage/path_map.hpp"

namespace train {

// A spec with everything read from this machine that a backend needs to render it.
struct Job {
  JobSpec spec;
  Bundle bundle;
  // Nothing for a job without code.
  std::optional<Archive> archive;
  Identity identity;
  // The secrets that come from the caller's environment. Each is empty in a dry run that does not show them.
  StringMap secret_values;
  // The job dir and the place for staged code, where they are in a store. In `spec`, paths are those inside a replica.
  std::optional<Uri> results;
  std::optional<Uri> staging;
  // The buckets that the program is left to open by itself.
  Strings unmounted;
};

}  // namespace train
