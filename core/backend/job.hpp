#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/backend/identity.hpp"
#include "core/base/reporter.hpp"
#include "core/code/archive.hpp"
#include "core/code/bundle.hpp"
#include "core/spec/job_spec.hpp"
#include "core/storage/path_map.hpp"

namespace train {

// The content of a --file before and after its storage paths were rewritten.
struct RewrittenText {
  std::string before;
  std::string after;
};

// What a Job was prepared from, kept so that it can be renamed and its code reused. Backends do not read it.
struct JobOrigin {
  // The job as the user gave it.
  JobSpec spec;
  // The backend's settings that count towards the digest, by flag.
  StringMap identifying_settings;
  std::vector<RewrittenText> rewritten_texts;
};

// A spec with everything read from this machine that a backend needs to render it.
struct Job {
  // The job as a replica sees it: storage is mounted, and paths are those inside the replica.
  JobSpec spec;
  Bundle bundle;
  // Nothing for a job without code.
  std::optional<Archive> archive;
  Identity identity;
  // The secrets that come from the caller's environment. Each is empty in a dry run that does not show them.
  StringMap secret_values;
  // The job dir and the location for staged code, if they are in a store.
  std::optional<Uri> results;
  std::optional<Uri> staging;
  // The buckets that are not mounted, so that the program has to open them itself.
  Strings unmounted;
  // What the service is to keep, and give back as JobStatus::record.
  Value record;
  // The search that this job is a trial of. Empty for any other job.
  std::string search_name;
  JobOrigin origin;
};

}  // namespace train
