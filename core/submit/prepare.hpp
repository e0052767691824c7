#pragma once

#include <memory>

#include "core/backend/backend.hpp"
#include "core/backend/job.hpp"
#include "core/os/reach.hpp"
#include "core/submit/make_record.hpp"
#include "core/submit/recorded_code.hpp"

namespace train {

struct PrepareOptions {
  // GPU types that the target has chosen, and that therefore stay as they are.
  Strings chosen_gpus;
  // False in a dry run that does not show them.
  bool needs_secret_values = true;
  // Values that take the place of this machine's variables.
  StringMap secret_values;
  // An earlier job whose archive is sent again, without reading or packing any file. It is passed over if this job
  // names other code, or if the paths in a --file would be rewritten differently for it.
  const Job* reuse_code_of = nullptr;
  // The code of a job that is repeated. No file of this machine is then read.
  std::shared_ptr<const RecordedCode> recorded_code;
  ReachOptions reach;
  // Nothing for a job that is to have no record.
  std::optional<Provenance> provenance;
};

// Checks `spec` against what `backend` can do, packs its code, and maps its paths to those inside a replica.
// `identifying_settings` are those of the backend's settings that count towards the digest, by flag.
Job prepare_job(JobSpec spec, const BackendInfo& backend, const StringMap& identifying_settings,
                const PrepareOptions& options, Notices& notices);

// Keeps the values of the job's secrets out of all output.
void register_secrets(const JobSpec& spec, Notices& notices);

// Gives the job another name, and the identity that it would have had if it had been submitted under that name.
void rename_job(Job& job, const std::string& name);

}  // namespace train
