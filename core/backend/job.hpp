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

class Backend;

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

struct PrepareOptions {
  // GPU types that the target has spoken of, and that therefore stay as they are.
  Strings chosen_gpus;
  // False in a dry run that does not show them.
  bool needs_secret_values = true;
  // The backend's identifying settings, by flag.
  StringMap identifying;
};

// Checks `spec` against what `backend` can do, and packs its code.
Job prepare_job(JobSpec spec, const Backend& backend, const PrepareOptions& preparation, Notices& notices);

// Keeps the values of the job's secrets out of all output.
void register_secrets(const JobSpec& spec, Notices& notices);
// The job under another name, which is part of its identity.
void rename_job(Job& job, const std::string& name);

}  // namespace train
