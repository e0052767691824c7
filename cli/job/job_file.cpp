#include "cli/job/job_file.hpp"

#include "core/catalog/machines.hpp"
#include "core/spec/masked_file.hpp"
#include "core/spec/spec_file.hpp"

namespace train::cli {

void apply_job_file(const Field& file, JobSpecBuilder& builder) {
  const auto& document = file.value();
  if (document.has("targets"))
    throw file.error("this is a file of targets, not a job file", "choose a target with --target");
  if (document.has("jobs")) throw file.error("this is a project's file, not a job file", "name a job: train run JOB");

  if (document.has("roles")) builder.roles.clear();
  read_spec(file, builder.spec);
  if (may_hold_masked_secret(document)) {
    builder.notices.warn(
        "the job file has secrets, and a *** that reaches the job as it is; if a dry run masked a "
        "secret there, write the file again with --show-secrets");
  }
  if (document.has("framework")) builder.has_framework = true;

  for (const auto& [kind, role] : builder.spec.roles) {
    const auto& size = role.size;
    const bool gpus_come_with_machine =
        !size.machine_type.empty() && size.accelerator == built_in_gpus(size.machine_type);
    if (!gpus_come_with_machine) builder.roles.keep_gpus(kind);
  }
}

}  // namespace train::cli
