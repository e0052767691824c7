#pragma once

#include <string>

#include "cli/commands/common/invocation.hpp"
#include "core/backend/backend.hpp"
#include "core/submit/recorded_code.hpp"

// Finding the job that `train rerun` repeats.
namespace train::cli {

extern const Flag kFrom;

struct EarlierJob {
  JobStatus status;
  RecordedCode code;
  const Backend* backend = nullptr;
  // Whether the new job goes to another cluster, namespace or service.
  bool is_elsewhere = false;
};

// Looks where --from says; or else where the invocation leads, then in the default target, then on this machine.
// Unless the command line says where the new job goes, the invocation is then led to where the job was found.
// Throws if there is no such job, or it cannot be repeated.
EarlierJob find_earlier_job(Invocation& invocation, const std::string& name, bool needs_code);

// Whether two backends find their jobs by the same settings, and so are ways to use one service.
bool share_a_service(const Backend& one, const Backend& other);

}  // namespace train::cli
