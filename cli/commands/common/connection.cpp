#include "cli/commands/common/connection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "backends/registry.hpp"
#include "cli/commands/common/gcloud_output.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/global_flags.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/output/job_view.hpp"
#include "core/backend/record.hpp"
#include "core/spec/names.hpp"
#include "core/steering/search_service.hpp"

namespace train::cli {
namespace {

// A flag for each setting of any backend.
FlagList backend_flags() {
  static std::deque<Flag> storage;
  // Backends share some settings, and --region is a job's flag too.
  std::vector<const Setting*> seen{&kRegion};
  FlagList flags;
  for (const auto* backend : backends()) {
    for (const auto* setting : backend->info().settings) {
      if (std::ranges::find(seen, setting) != seen.end()) continue;
      seen.push_back(setting);
      storage.push_back(setting_flag(kBackendGroup, *setting));
      flags.push_back(&storage.back());
    }
  }
  return flags;
}

// Null if the backend has no setting of that flag's name.
const Setting* setting_for(const Backend& backend, const Flag& flag) {
  const auto& settings = backend.info().settings;
  const auto found = std::ranges::find(settings, flag.name, &Setting::name);
  return found == settings.end() ? nullptr : *found;
}

bool is_foreign(const Backend& backend, const Flag& flag) {
  return flag.group == kBackendGroup && !setting_for(backend, flag);
}

// The job that `name` is most likely a typo of.
std::optional<std::string> similar_job_name(JobService& service, const std::string& name) {
  Strings names;
  try {
    for (const auto& job : service.list()) names.push_back(job.name);
  } catch (const Error& error) {
    // A user may be allowed to read a job, and not to list them.
    if (!error.is_from_service()) throw;
  }
  return nearest(name, names);
}

}  // namespace

const Flag kIgnoreMissing = toggle_flag(kMissingJobsGroup, "ignore-missing", "Exit 0 if there is no such job");

const FlagList& connection_flags() {
  static const auto kFlags = concatenate(
      {{&kTarget, &kBackend, &kRegionFlag}, backend_flags(), {&kTraceToken, &kGcloudOutput}, login_flags()});
  return kFlags;
}

const Backend& chosen_backend(const Invocation& invocation) {
  if (!invocation.backend.empty()) return find_backend(invocation.backend);
  const auto* save = invocation.project_file.empty() ? "`train init`" : "`train target add NAME --backend B`";
  throw usage_error(
      "no backend is chosen",
      fmt::format("add --backend {} to run on this machine, or save a target with {}; the backends are {}",
                  local_backend().info().name, save, join(backend_names(), ", ")));
}

SettingValues backend_settings(const Invocation& invocation, SettingValues values) {
  const auto& backend = chosen_backend(invocation);
  for (const auto& value : invocation.flags) {
    const auto* setting = setting_for(backend, *value.flag);
    if (!setting) continue;
    for (const auto& item : value.items) values.put(*setting, item);
  }
  return values;
}

bool backend_supports(const Invocation& invocation, Feature feature) {
  return supports(chosen_backend(invocation).info_with(backend_settings(invocation)).capabilities, feature);
}

SettingValues session_settings(const Invocation& invocation, const std::string& region, const SettingValues& of_file) {
  const auto& backend = chosen_backend(invocation);
  auto values = backend_settings(invocation, of_file);
  if (!region.empty() && supports(backend.info().capabilities, Feature::region)) values.put(kRegion, region);
  if (supports(backend.info().capabilities, Feature::provider_settings)) {
    locate_by_resource_name(invocation, backend.info().settings, values);
  }
  return values;
}

Session open_session(Invocation& invocation, const std::string& region, const SettingValues& of_file) {
  Session session(chosen_backend(invocation), session_settings(invocation, region, of_file), invocation.context());
  warn_of_unused_gcloud_output(invocation);
  session.extend_service(make_search_service);
  session.set_job_image(invocation.flags.get(job_flag("image")));
  return session;
}

std::optional<JobStatus> open_job(Session& session, const std::string& name) {
  auto job = look_up_job(session.service(), name);
  if (job) session.set_job_image(recorded_spec(job->record)["image"].text());
  return job;
}

Strings foreign_flags(const Invocation& invocation) {
  const auto& backend = chosen_backend(invocation);
  Strings foreign;
  for (const auto& value : invocation.flags) {
    const auto spelling = value.flag->spelling();
    if (is_foreign(backend, *value.flag) && !contains(foreign, spelling)) foreign.push_back(spelling);
  }
  return foreign;
}

JobStatus require_job(const Invocation& invocation, Session& session, const std::string& name) {
  check_job_name(name);
  if (auto job = open_job(session, name)) return std::move(*job);

  const auto advice = fmt::format("`{}` to see all jobs", command_for(invocation, "list", ""));
  const auto similar = similar_job_name(session.service(), name);
  throw Error(ErrorKind::rejected, fmt::format("there is no job {} on backend {}", name, invocation.backend),
              similar ? fmt::format("did you mean {}? Run {}", *similar, advice) : "run " + advice);
}

std::optional<JobStatus> find_job(const Invocation& invocation, Session& session, const std::string& name) {
  if (!invocation.flags.is_on(kIgnoreMissing)) return require_job(invocation, session, name);
  check_job_name(name);
  auto job = open_job(session, name);
  if (!job) invocation.terminal.note("there is no job " + name);
  return job;
}

std::string command_for(const Invocation& invocation, std::string_view command, const std::string& job_name) {
  const auto& backend = chosen_backend(invocation);
  Strings words{"train", std::string(command)};
  if (!job_name.empty()) words.push_back(shell_quote(job_name));

  for (const auto& value : invocation.command_line) {
    const auto& flag = *value.flag;
    const bool is_unused_region = value.is(kRegionFlag) && !setting_for(backend, flag);
    if (!flag.locates || is_foreign(backend, flag) || is_unused_region) continue;
    if (flag.needs_value()) {
      append(words, {flag.spelling(), shell_quote(value.text())});
    } else if (value.is_on()) {
      words.push_back(flag.spelling());
    }
  }
  return join(words, " ");
}

Format job_format(const Invocation& invocation, std::string_view default_format) {
  const auto& flags = invocation.flags;
  const auto style = prints_like_gcloud(invocation) ? Format::Style::gcloud : Format::Style::own;
  return {flags.get(kFormat, flags.is_on(kSummarize) ? "table" : default_format), job_record_fields(invocation), style};
}

void print_job(const Invocation& invocation, const JobStatus& job, const Format& format) {
  if (prints_like_gcloud(invocation) && !format.is_plain_table()) {
    invocation.terminal.print(format.print(job_record(invocation, job), {}));
    return;
  }
  invocation.terminal.print(format_job(job, invocation.backend, format));
}

}  // namespace train::cli
