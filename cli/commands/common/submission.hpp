#pragma once

#include "cli/commands/common/build_spec.hpp"
#include "core/submit/prepare.hpp"

// The steps that `submit`, `run` and `rerun` share.
namespace train::cli {

// What these commands decide for themselves.
struct SubmitRules {
  // Builds the job and names it. `backend` is null for a dry run that needs none.
  std::function<BuiltSpec(Invocation& invocation, const Backend* backend)> build = nullptr;
  bool waits = false;
  bool streams_logs = false;
  // Whether the job's record goes to stdout, as --format says.
  bool prints_job = true;
  // For a rerun: the code to send, and what the new record takes over from the old.
  const RecordedCode* code = nullptr;
  Provenance provenance;
};

// For a command that returns at once unless it is told otherwise.
bool waits_if_asked(const Invocation& invocation);

// Submits the job, and perhaps waits for it; or prints what --dry-run asks for.
void submit_or_print(Invocation& invocation, const SubmitRules& rules);

}  // namespace train::cli
