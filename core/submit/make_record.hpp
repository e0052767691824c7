#pragma once

#include <optional>
#include <string>

#include "core/backend/backend.hpp"
#include "core/backend/job.hpp"

namespace train {

// What a record says besides the job itself.
struct Provenance {
  std::string submitter;
  // Set for code that was not read from this machine. Otherwise git is asked.
  std::optional<Value> git;
  // The job that this one repeats. Empty if there is none.
  std::string rerun_of;
};

// The record of `job`, which is otherwise complete.
Value make_record(const Job& job, const BackendInfo& backend, const Provenance& provenance);

}  // namespace train
