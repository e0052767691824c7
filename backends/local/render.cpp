#include "backends/local/render.hpp"

#include <fmt/format.h>

#include "backends/common/image.hpp"
#include "backends/local/state/submission.hpp"
#include "backends/local/transfers/copy_paths.hpp"
#include "backends/local/transfers/transfers.hpp"
#include "core/base/error.hpp"
#include "core/launcher/launcher.hpp"
#include "core/launcher/results.hpp"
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

// A container has each copy at the mount's own path.
CopyPaths paths_to_rewrite(const Job& job, const Settings& settings, const JobFolder& folder) {
  return {settings.uses_containers ? JobSpec() : job.spec, folder};
}

Value render_role(const Job& job, RoleKind kind, const std::string& python, const CopyPaths& copy_paths) {
  const auto spec = copy_paths.rewrite(job.spec);
  auto launcher = launcher_options(spec, job.bundle, kind, python);
  if (job.archive) append(launcher, {"--digest", job.archive->digest});
  append(launcher, copy_paths.launcher_options(job.bundle.text_files));
  for (const auto& folder : spec.save_dirs) append(launcher, {"--create", copy_paths.rewrite(folder)});
  return Map{{"replicas", replica_count(spec, kind)},
             {"command", program_command(spec, job.bundle, kind, python)},
             {"env", role_variables(spec, kind)},
             {"launcher", launcher}};
}

void add_container(const JobSpec& spec, RoleKind kind, Value& role) {
  role.set("image", require_image(spec, kind, "--container"));
  if (spec.roles.at(kind).size.accelerator.count > 0) role.set("gpus", "all");
  if (!program_of(spec, kind).is_entrypoint()) return;
  role.set("args", role["command"].texts());
  role.erase("command");
  role.erase("launcher");
}

void render_mounts(const JobSpec& spec, const Settings& settings, const JobFolder& job_folder, Plan& plan) {
  for (const auto& mount : spec.mounts) {
    const std::string folder = job_folder.copy_of(mount.path);
    if (mount.is_copy) {
      plan.body.slot("copies").push(Map{{"source", mount.source}, {"path", mount.path}, {"folder", folder}});
    }
    if (settings.uses_containers) {
      if (mount.is_copy) continue;
      plan.body.slot("mounts").push(Map{{"source", mount.source}, {"path", mount.path}, {"readOnly", mount.read_only}});
      continue;
    }

    // A mount is only a rewritten path here, so nothing can make it read-only.
    if (mount.read_only) {
      plan.notices.ignored(fmt::format("backend local ignores read-only, so the job can write to {}", mount.source));
    }
    if (!mount.is_copy) continue;
    plan.notices.note(
        fmt::format("backend local has no mount at {}, so that path is rewritten to {}", mount.path, folder));
  }
}

void render_results(const Job& job, const CopyPaths& copy_paths, Plan& plan) {
  const auto& spec = job.spec;
  if (!spec.keeps_logs && spec.save_dirs.empty()) return;

  const auto job_dir = job_dir_of(job);
  if (!job_dir) {
    const auto problem =
        spec.job_dir.empty() ? "the job has no job dir" : "train cannot write to the job dir " + spec.job_dir;
    if (!spec.save_dirs.empty()) {
      throw usage_error("--save-dir: " + problem, "set --job-dir to a folder, or to S3, GCS or Azure storage");
    }
    plan.notices.note(problem + ", so its logs are kept only on this machine, until the job is deleted");
    return;
  }

  plan.body.set("jobDir", job_dir->text());
  plan.body.set_unless_empty("keepLogs", spec.keeps_logs);
  for (const auto& path : spec.save_dirs) {
    plan.body.slot("saveDirs")
        .push(Map{{"path", path}, {"folder", copy_paths.rewrite(path)}, {"savedAs", saved_folder_name(path)}});
  }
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
  const auto folder = folder_of_job(settings.jobs_folder, job.spec.name);
  const auto copy_paths = paths_to_rewrite(job, settings, folder);
  Value roles;
  for (const auto& [kind, role] : job.spec.roles) {
    roles.set(name_of(kind), render_role(job, kind, python, copy_paths));
    if (settings.uses_containers) add_container(job.spec, kind, roles.slot(name_of(kind)));
  }

  Plan plan{.print = print_body_as_yaml,
            .body = Map{{"name", job.spec.name}, {"roles", roles}},
            .submit_only_steps = steps_of_a_submit(job)};
  render_mounts(job.spec, settings, folder, plan);
  if (!settings.uses_containers && !settings.container_engine.empty())
    plan.notices.ignored("--container-engine is ignored without --container");
  if (settings.work_dir && runs_in_copy(job) && !settings.uses_containers)
    plan.notices.ignored("--work-dir is ignored, because the job runs in the folder that its packages are fetched to");
  render_results(job, copy_paths, plan);
  return plan;
}

}  // namespace train::local
