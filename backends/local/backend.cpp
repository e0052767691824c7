#include "core/backend/backend.hpp"

#include <fmt/format.h>

#include "backends/common/untyped_backend.hpp"
#include "backends/local/service.hpp"
#include "backends/registry.hpp"
#include "core/base/error.hpp"
#include "core/launcher/launcher.hpp"
#include "core/os/paths.hpp"
#include "core/spec/replicas.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

constexpr int kMaxLocalReplicas = 256;

// A job that sends code runs in a copy of it, where the caller's other files are not.
void warn_of_unseen_paths(const Job& job, Notices& notices) {
  for (const auto& word : job.spec.args) {
    const auto path = normal_path(split(word, "=").back());
    const auto sent = job.bundle.files.lower_bound(path);
    if (!contains(path, "/") && !is_regular_file(path)) continue;
    if (path.starts_with('/') || !path_exists(path) ||
        (sent != job.bundle.files.end() && sent->first.starts_with(path)))
      continue;
    notices.warn(
        fmt::format("the job runs in a copy of its code, which lacks {}; write it as {}", path, absolute_path(path)));
  }
}

class LocalBackend : public UntypedBackend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    using enum Feature;
    static const BackendInfo kInfo{
        .name = "local",
        .summary = "processes on this machine",
        .checked_against = "real processes",
        .settings = {&local::kPython, &local::kStartPort, &local::kWorkDir},
        .capabilities =
            {
                {entrypoint, {Support::refused, "say what to run with --module-name, --script, --command or --shell"}},
                {tpus, {Support::ignored}},
                {role_overrides, {Support::ignored}},
                {stored_secrets, {Support::refused, "export the value, and give --secret NAME"}},
                {parameter_servers, {}},
                {evaluators, {}},
                {caller_secrets, {}},
                {labels, {}},
                {mounts, {Support::yes, "local folders, by rewriting their paths"}},
                {restarts, {}},
                {success_choice, {}},
                {run_time_limit, {}},
                {grace_period, {}},
                {ttl, {}},
                {cancel, {}},
                {replica_exit_codes, {}},
            },
        .data = {.mountable = {Uri::Kind::local},
                 .fixed_path = [](const Mount& mount) { return absolute_path(parse_uri(mount.source).path); },
                 .remedy = "fetch the data with `train cp`, and give --map URI=FOLDER"}};
    return kInfo;
  }

  [[nodiscard]] Plan render(const Job& job, const SettingValues& settings) const override {
    const auto& spec = job.spec;
    if (replica_count(spec) > kMaxLocalReplicas) {
      throw usage_error(fmt::format("{} replicas are more than the limit of {} on this machine", replica_count(spec),
                                    kMaxLocalReplicas));
    }
    if (settings.has(local::kWorkDir) && job.archive) {
      throw usage_error("--work-dir runs code where it is, and this job also sends code", "drop one of the two");
    }
    Plan plan{.print = print_body_as_yaml, .body = Map{{"name", spec.name}}};
    const auto python = settings.get(local::kPython, default_python(spec));
    for (const auto& [kind, role] : spec.roles) {
      auto launcher = launcher_options(spec, job.bundle, kind, python);
      if (job.archive) append(launcher, {"--digest", job.archive->digest});
      plan.body.slot("roles").set(name_of(kind), Map{{"replicas", role.replicas},
                                                     {"command", program_words(spec, job.bundle, kind, python)},
                                                     {"env", role_variables(spec, kind)},
                                                     {"launcher", launcher}});
    }
    if (job.archive)
      plan.submit_only_steps.push_back(
          fmt::format("unpack {} for each replica", count_of(job.bundle.files.size(), "file")));
    for (const auto& [name, location] : job.bundle.remote_files)
      plan.submit_only_steps.push_back("download " + location);
    for (const auto& mount : spec.mounts) {
      if (mount.read_only)
        plan.notices.ignored(fmt::format("backend local ignores read-only, so the job can write to {}", mount.source));
    }
    if (job.archive) warn_of_unseen_paths(job, plan.notices);
    plan.submit_only_steps.emplace_back("choose free ports");
    return plan;
  }

  [[nodiscard]] std::unique_ptr<JobService> connect(const SettingValues& settings, Context& context) const override {
    return local::make_service(settings, context);
  }
};

}  // namespace

const Backend& local_backend() {
  static const LocalBackend kBackend;
  return kBackend;
}

}  // namespace train
