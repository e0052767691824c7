#pragma once

#include <string>

#include "core/base/text.hpp"
#include "core/spec/job_spec.hpp"

namespace train {

// Tells whether two submits mean the same job. Jobs store it, so its form carries a version.
struct Identity {
  // "v1-" and 32 hex digits, which fits a label on every service.
  std::string digest;
  // "args:1a2b,image:3c4d": a short hash of each setting, to name what differs. Empty where it cannot be stored.
  std::string parts;
};

// `spec` is the job as the user gave it. The code's content counts, but not its location on this machine.
// `backend_settings` has the backend's identifying settings, by flag.
Identity identify(const JobSpec& spec, const std::string& code_digest, const StringMap& backend_settings = {});

// The names of the settings in which two jobs differ. Empty if either job has no `parts`.
Strings differences(const Identity& a, const Identity& b);

}  // namespace train
