#include "cli/commands/common/gcloud_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/gcloud/gcloud_builder.hpp"
#include "cli/gcloud/global_flags.hpp"
#include "cli/gcloud/resource.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/output/job_view.hpp"

namespace train::cli {
namespace {

// A tuning job is shown as a CustomJob with some more fields.
bool shows_custom_jobs(const Invocation& invocation) {
  return invocation.dialect.resource != ResourceKind::training_job;
}

std::optional<ResourceName> typed_resource_name(const Invocation& invocation) {
  if (invocation.operands.empty()) return std::nullopt;
  return parse_resource_name(invocation.operands.front());
}

// Outside Google's service, the project and region only fill their places in the name.
ResourceName shown_resource_name(const Invocation& invocation, const JobStatus& job) {
  if (const auto typed = typed_resource_name(invocation)) return resource_name_of(job, typed->project, typed->region);

  const auto& flags = invocation.flags;
  const auto project = gcloud_project(flags);
  const auto region = flags.get(kRegionFlag, gcloud_default_region(invocation.dialect, flags));
  return resource_name_of(job, project.empty() ? "train" : project, region.empty() ? invocation.backend : region);
}

}  // namespace

bool prints_like_gcloud(const Invocation& invocation) {
  return invocation.dialect.resource != ResourceKind::none && invocation.flags.is_on(kGcloudOutput);
}

void warn_of_unused_gcloud_output(const Invocation& invocation) {
  // `local train` already prints only what the program does, as gcloud's does.
  const bool is_own_command = &invocation.dialect == &native_dialect();
  if (!is_own_command || !invocation.command_line.is_on(kGcloudOutput)) return;
  invocation.terminal.warn("--gcloud-output has no effect here: it is for `train ai-platform jobs` and `train ai`");
}

Value job_record(const Invocation& invocation, const JobStatus& job) {
  if (!prints_like_gcloud(invocation)) return status_record(job, invocation.backend);
  if (shows_custom_jobs(invocation)) return custom_job_resource(job, shown_resource_name(invocation, job));
  return training_job_resource(job);
}

const Strings& job_record_fields(const Invocation& invocation) {
  return prints_like_gcloud(invocation) ? resource_fields(invocation.dialect.resource) : job_fields();
}

std::string_view gcloud_submit_format(const Invocation& invocation) {
  if (shows_custom_jobs(invocation)) return "none";
  return "yaml(jobId,state,startTime.date(tz=LOCAL),endTime.date(tz=LOCAL))";
}

std::string_view gcloud_list_format(const Invocation& invocation) {
  if (shows_custom_jobs(invocation)) return "yaml";
  return "table(jobId,state:label=STATUS,createTime.date(tz=LOCAL):label=CREATED)";
}

std::string gcloud_submit_message(const Invocation& invocation, const JobStatus& job) {
  if (!shows_custom_jobs(invocation)) return fmt::format("Job [{}] submitted successfully.", job.name);
  if (job.search)
    return fmt::format("Hyperparameter tuning job [{}] submitted successfully.",
                       shown_resource_name(invocation, job).id);
  return fmt::format("CustomJob [{}] is submitted successfully.", shown_resource_name(invocation, job).text());
}

std::string gcloud_cancel_message(const Invocation& invocation, const JobStatus& job) {
  if (!shows_custom_jobs(invocation)) return {};
  if (job.search)
    return fmt::format("Request to cancel hyperparameter tuning job [{}] has been sent.",
                       shown_resource_name(invocation, job).id);
  return fmt::format("Request to cancel CustomJob [{}] has been sent.", shown_resource_name(invocation, job).text());
}

std::function<std::string(const LogLine&)> gcloud_log_columns(const Invocation& invocation, Clock& clock) {
  if (!prints_like_gcloud(invocation)) return nullptr;
  return [kind = invocation.dialect.resource, &clock](const LogLine& line) {
    return log_columns(kind, line, clock.now());
  };
}

std::optional<JobStatus> look_up_job(JobService& service, const std::string& name) {
  if (auto job = service.status(name)) return job;

  const auto resource = parse_resource_name(name);
  const auto id = resource ? resource->id : name;
  if (!is_made_up_id(id)) return resource ? service.status(id) : std::nullopt;
  for (const auto& job : service.list()) {
    // A list may have fewer details.
    if (resource_name_of(job, "", "").id == id) return service.status(job.name);
  }
  return std::nullopt;
}

void locate_by_resource_name(const Invocation& invocation, const std::vector<const Setting*>& settings,
                             SettingValues& values) {
  const auto resource = typed_resource_name(invocation);
  if (!resource) return;

  for (const auto* setting : settings) {
    if (setting == &kRegion) values.put(kRegion, resource->region);
    if (setting->name != "project") continue;
    // The service writes a project's number into the name, and messages are clearer with the user's word for it.
    const bool is_number = std::ranges::all_of(resource->project, is_digit);
    if (!is_number || !values.has(*setting)) values.put(*setting, resource->project);
  }
}

}  // namespace train::cli
