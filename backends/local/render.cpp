#include "backends/local/render.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/launcher/launcher.hpp"
#include "core/spec/replicas.hpp"

namespace train::local {
namespace {

constexpr int kMaxLocalReplicas = 256;

void check_can_run(const Job& job, const Settings& settings) {
  const int replicas = replica_count(job.spec);
  if (replicas > kMaxLocalReplicas) {
    throw usage_error(
        fmt::format("{} replicas are more than the limit of {} on this machine", replicas, kMaxLocalReplicas));
  }
  if (settings.work_dir && job.archive) {
    throw usage_error("--work-dir runs code where it is, and this job also sends code", "remove one of the two");
  }
}

std::string python_to_run(const JobSpec& spec, const Settings& settings, const Facts& facts) {
  if (facts.python_path) return *facts.python_path;
  if (settings.python) return *settings.python;
  return default_python(spec);
}

Value render_role(const Job& job, RoleKind kind, const std::string& python) {
  auto launcher = launcher_options(job.spec, job.bundle, kind, python);
  if (job.archive) append(launcher, {"--digest", job.archive->digest});
  return Map{{"replicas", replica_count(job.spec, kind)},
             {"command", program_command(job.spec, job.bundle, kind, python)},
             {"env", role_variables(job.spec, kind)},
             {"launcher", launcher}};
}

Strings steps_of_a_submit(const Job& job) {
  Strings steps;
  if (job.archive)
    steps.push_back(fmt::format("unpack {} for each replica", count_of(job.bundle.files.size(), "file")));
  for (const auto& [name, location] : job.bundle.remote_files) steps.push_back("download " + location);
  steps.emplace_back("choose free ports");
  return steps;
}

}  // namespace

Plan render(const Job& job, const Settings& settings, const Facts& facts) {
  check_can_run(job, settings);

  const auto python = python_to_run(job.spec, settings, facts);
  Value roles;
  for (const auto& [kind, role] : job.spec.roles) roles.set(name_of(kind), render_role(job, kind, python));

  Plan plan{.print = print_body_as_yaml,
            .body = Map{{"name", job.spec.name}, {"roles", roles}},
            .submit_only_steps = steps_of_a_submit(job)};
  // A mount is only a rewritten path here, so nothing can make it read-only.
  for (const auto& mount : job.spec.mounts) {
    if (!mount.read_only) continue;
    plan.notices.ignored(fmt::format("backend local ignores read-only, so the job can write to {}", mount.source));
  }
  return plan;
}

}  // namespace train::local
