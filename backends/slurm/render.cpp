#include "backends/slurm/render.hpp"

#include <fmt/format.h>

#include "backends/common/grant_lookups.hpp"
#include "backends/slurm/batch_script.hpp"
#include "backends/slurm/job_files.hpp"
#include "core/base/redaction.hpp"
#include "core/document/json.hpp"
#include "core/launcher/launcher.hpp"
#include "core/launcher/results.hpp"
#include "core/os/paths.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"
#include "core/storage/grantor.hpp"

namespace train::slurm {
namespace {

std::string print_script(const Plan& plan, const PlanStyle& style) {
  const auto& text = plan.body["script"].text();
  const auto script = style.show_secrets ? text : redact(text);
  return style.json.value_or(false) ? to_pretty_json(Map{{"script", script}}) : script;
}

// Without this, JAX takes only the GPU whose number is the task's on its node.
void give_jax_all_gpus(const JobSpec& spec, const Role& role, StringMap& variables) {
  Strings numbers;
  for (int gpu = 0; gpu < role.size.accelerator.count; ++gpu) numbers.push_back(std::to_string(gpu));
  if (spec.framework == Framework::jax && !numbers.empty())
    variables.emplace("JAX_LOCAL_DEVICE_IDS", join(numbers, ","));
}

class Renderer {
 public:
  Renderer(const Job& job, const Settings& settings, const Facts& facts)
      : job_(job),
        settings_(settings),
        facts_(facts),
        spec_(with_replicas_that_run(job.spec)),
        shared_folder_(resolve_path(settings.folder, facts.home, facts.home)),
        folder_(fmt::format("{}/jobs/{}", shared_folder_, dns_name(spec_.name))) {}

  Plan render() {
    resolve_job_dir();
    BatchJob batch{.folder = folder_, .start_folder = facts_.start_folder};
    batch.groups = plan_allocation(job_.spec, folder_, settings_, facts_);
    batch.container = plan_container(
        spec_, shared_folder_, calls_srun(spec_) ? ContainerRuntime::none : settings_.runtime.value_or(facts_.runtime),
        plan_.notices);
    if (contains(python(), "/")) batch.python_folder = parent_path(python());

    add_code();
    add_results();
    for (const auto& [kind, role] : spec_.roles) batch.roles[kind] = role_start(kind, role);

    plan_.body.set("script", batch_script(spec_, batch));
    plan_.body.slot("files").set("launcher.sh", launcher_script(spec_, job_.bundle, features_));
    plan_.body.set("job", describe_job(batch));
    for (const auto& [name, value] : batch.groups.front().options) plan_.body.slot("options").push(name);
    plan_.submit_only_steps.push_back(fmt::format(
        "put this script{} in {}", job_.archive ? ", the launcher and the code" : " and the launcher", folder_));
    if (!job_.secret_values.empty())
      plan_.submit_only_steps.emplace_back("write the secrets to a file there that only you can read");
    return std::move(plan_);
  }

 private:
  [[nodiscard]] std::string python() const { return settings_.python.value_or(default_python(spec_)); }

  void resolve_job_dir() {
    if (spec_.job_dir.empty() || is_remote(spec_.job_dir)) return;
    spec_.job_dir = resolve_path(spec_.job_dir, facts_.start_folder, facts_.home);
    plan_.job_dir = "slurm://" + spec_.job_dir;
  }

  void add_code() {
    if (job_.archive) append(options_, {"--code", folder_ + "/code.tar.gz", "--digest", job_.archive->digest});
    for (const auto& [name, location] : job_.bundle.remote_files) {
      const auto file = fmt::format("package-{}", plan_.body["packages"].members().size());
      plan_.body.slot("packages").set(file, location);
      append(options_, {"--from", join_path(folder_, file), "--fetch", name});
    }
    // An image's Python is not that of the next job.
    features_.shares_environments = spec_.image.empty();
    if (features_.shares_environments && can_share_environment(spec_, job_.bundle)) {
      append(options_,
             sharing_options(job_.bundle, job_.archive ? job_.archive->digest : "", shared_folder_ + "/environments"));
    }
  }

  void add_results() {
    const bool saves = !spec_.save_dirs.empty();
    // The log stays in the job's folder anyway.
    if (spec_.job_dir.empty() || (!saves && !spec_.keeps_logs)) return;

    auto location = spec_.job_dir;
    if (is_remote(location)) {
      if (!job_.results || !has_grants(*job_.results)) {
        if (saves)
          throw usage_error("--save-dir: train cannot write to " + location,
                            "give a --job-dir on the cluster, or in S3, GCS or Azure");
        plan_.notices.note(
            fmt::format("train cannot write to {}, so the logs last only until the job is deleted", location));
        return;
      }
      plan_.body.slot("files").set("grant", "");
      reserve_secret(plan_, {.keys = {"files", "grant"}}, job_dir_grant_of(spec_, *job_.results));
      location = fmt::format("file:{}/grant", folder_);
      features_.uses_grants = true;
    }
    append(options_, results_options(spec_, location, folder_ + "/instance"));
    features_.saves_folders = saves;
    features_.keeps_logs = spec_.keeps_logs;
  }

  [[nodiscard]] RoleStart role_start(RoleKind kind, const Role& role) const {
    RoleStart start{.variables = role_variables(spec_, kind),
                    .launcher_options = launcher_options(spec_, job_.bundle, kind, python()),
                    .command = program_command(spec_, job_.bundle, kind, python())};
    append(start.launcher_options, options_);
    give_jax_all_gpus(spec_, role, start.variables);
    return start;
  }

  [[nodiscard]] Value describe_job(const BatchJob& batch) const {
    auto record = job_.record;
    if (!plan_.job_dir.empty()) record.set("jobDir", plan_.job_dir);
    Value job = Map{{"version", kJobFileVersion},   {"name", spec_.name},     {"digest", job_.identity.digest},
                    {"parts", job_.identity.parts}, {"labels", spec_.labels}, {"roles", role_layout(spec_)}};
    for (const auto& group : batch.groups) job.slot("groups").push(group.replicas);
    job.set("requeues", may_be_requeued(batch.groups.front()));
    job.set_unless_empty("container", batch.container.words);
    if (spec_.ttl) job.set("ttl", static_cast<std::int64_t>(spec_.ttl->count()));
    job.set("record", std::move(record));
    return job;
  }

  const Job& job_;
  const Settings& settings_;
  const Facts& facts_;
  JobSpec spec_;
  std::string shared_folder_;
  std::string folder_;
  Plan plan_{.print = print_script};
  LauncherFeatures features_;
  // The launcher's, for every role.
  Strings options_;
};

}  // namespace

Plan render(const Job& job, const Settings& settings, const Facts& facts) {
  return Renderer(job, settings, facts).render();
}

}  // namespace train::slurm
