#include "core/job/job.hpp"

#include <fmt/format.h>

#include "core/base/environment.hpp"
#include "core/job/backend.hpp"
#include "core/net/redaction.hpp"
#include "core/spec/accelerators.hpp"

namespace train {
namespace {

void replace_retired_gpus(JobSpec& spec, const Strings& chosen, Notices& notices) {
  for (auto& [kind, role] : spec.roles) {
    auto& type = role.size.accelerator.type;
    const auto successor = gpu_successor(type);
    if (!successor || contains(chosen, type)) continue;
    notices.note(
        fmt::format("{} is retired; using {} (a target's `accelerators` can choose another)", type, *successor));
    type = *successor;
  }
}

StringMap read_secrets(const JobSpec& spec, bool required) {
  StringMap values;
  for (const auto& [name, source] : spec.secrets) {
    if (!source.from_caller()) continue;
    const auto& value = values[name] = environment_or(name);
    if (value.empty() && required) {
      throw usage_error(
          fmt::format("--secret {0}: the variable {0} is {1}", name, environment(name) ? "empty" : "not set"),
          "export it before running train");
    }
    register_secret(value);
  }
  return values;
}

}  // namespace

Job prepare_job(JobSpec spec, const Backend& backend, const Preparation& preparation, Notices& notices) {
  const auto& info = backend.info();
  Job job{.secret_values = read_secrets(spec, preparation.needs_secret_values)};
  check_support(spec, info.name, info.capabilities, notices);
  for (const auto& package : spec.code.packages) {
    if (is_remote(package))
      throw usage_error("the remote package " + package + " cannot be fetched", "give a local file");
  }
  job.bundle = collect_code(spec, notices);
  if (!job.bundle.files.empty()) job.archive = pack(job.bundle.files);
  job.identity = identify(spec, job.archive ? job.archive->digest : "");
  if (supports(info.capabilities, Feature::gpus) && !supports(info.capabilities, Feature::retired_gpus)) {
    replace_retired_gpus(spec, preparation.chosen_gpus, notices);
  }
  job.spec = std::move(spec);
  return job;
}

void register_secrets(const JobSpec& spec) { read_secrets(spec, false); }

void rename_job(Job& job, const std::string& name) {
  job.spec.name = name;
  job.identity = identify(job.spec, job.archive ? job.archive->digest : "");
}

}  // namespace train
