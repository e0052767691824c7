#include "backends/batch-ai/service.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/batch-ai/status.hpp"
#include "backends/batch-ai/volumes.hpp"
#include "backends/common/azure/client.hpp"
#include "backends/common/azure/log_files.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/polling_watch.hpp"
#include "backends/common/replica_states.hpp"
#include "backends/common/staging.hpp"
#include "backends/common/stored_record.hpp"
#include "core/base/redaction.hpp"
#include "core/os/environment.hpp"
#include "core/storage/copy_file.hpp"

namespace train::batch_ai {
namespace {

// A log may show a job's secrets, and the service returns only their names. The values came from variables of those
// names, which the caller may still have.
void hide_secrets_of(const Value& resource) {
  for (const auto& secret : resource["properties"]["secrets"].items()) {
    register_secret(environment_or(secret["name"].text()));
  }
}

class Service : public DiscoveringService<Facts> {
 public:
  Service(const Settings& settings, Context& context)
      : settings_(settings),
        context_(context),
        arm_(context, settings.endpoint.get(), name_of(settings.api_version)),
        jobs_path_(settings.jobs_parent_path.get() + "/jobs") {}

  Facts discover(const Job&, Notices&) override {
    const auto cluster = arm_.get(settings_.cluster_path());
    if (cluster) {
      const auto& mount_volumes = (*cluster)["properties"]["nodeSetup"]["mountVolumes"];
      return {.cluster_exists = true, .cluster_mounts = read_volumes(mount_volumes)};
    }

    if (!settings_.create_cluster) {
      throw Error(ErrorKind::rejected, "there is no cluster " + settings_.cluster.get(),
                  "name another, or give --create-cluster");
    }
    return {.cluster_exists = false};
  }

  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    create_missing_parents(plan);
    if (!arm_.create(job_path(job.spec.name), plan.body)) return std::nullopt;

    auto created = status(job.spec.name);
    const bool is_ours = created && created->identity.digest == job.identity.digest;
    return is_ours ? created : std::nullopt;
  }

  std::optional<JobStatus> status(const std::string& name) override {
    const auto resource = arm_.get(job_path(name));
    if (!resource) return std::nullopt;

    auto job = read_job(*resource);
    if (!job || job->name != name) {
      throw Error(ErrorKind::rejected,
                  fmt::format("the Batch AI job {} was not created by train", azure::resource_name(name)),
                  "choose another name");
    }
    hide_secrets_of(*resource);

    JobStatus& found = *job;
    const auto list_files = [&] { return list_log_files(found); };
    find_failures_in_logs(found, [&] { return azure::read_log_file_ends(context_, list_files); });
    return job;
  }

  std::vector<JobStatus> list() override {
    std::vector<JobStatus> jobs;
    arm_.list("GET", jobs_path_, {}, [&](const Value& resource) {
      auto job = read_job(resource);
      if (job) jobs.push_back(std::move(*job));
    });
    return with_brief_records(std::move(jobs));
  }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return azure::read_log_files(context_, query, [this, job] { return list_log_files(job); });
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    return watch_by_polling(*this, job, query, sink, context_.clock);
  }

  std::optional<Archive> fetch_code(const JobStatus& job) override { return fetch_staged_code(job, context_.stores); }

  void cancel(const JobStatus& job, const std::string& failure) override {
    const auto resource = arm_.get(job_path(job.name));
    if (!resource) return;
    // The marker comes first, so that nobody sees the job as failed in between.
    write_stop_marker(*resource, failure);
    arm_.post(job_path(job.name) + "/terminate");
  }

  void remove(const JobStatus& job) override {
    const auto resource = arm_.get(job_path(job.name));
    if (resource && read_instance(*resource) == job.instance) arm_.remove(job_path(job.name));
  }

  std::vector<CheckResult> doctor(const JobSpec& spec) override {
    auto results = JobService::doctor(spec);
    results.push_back(check_cluster());
    return results;
  }

 private:
  [[nodiscard]] std::string job_path(const std::string& name) const {
    return jobs_path_ + "/" + azure::resource_name(name);
  }

  // An experiment is free, so it is created whenever it is missing. A workspace comes only with a new cluster.
  void create_missing_parents(const Plan& plan) {
    const bool has_new_cluster = !plan.shared.empty();
    if (!settings_.is_2017_api()) {
      if (has_new_cluster) create_if_missing(settings_.scope_path, Map{{"location", settings_.region.get()}});
      create_if_missing(settings_.jobs_parent_path.get(), Value());
    }
    if (has_new_cluster) create_if_missing(settings_.cluster_path(), plan.shared.front());
  }

  void create_if_missing(const std::string& path, const Value& body) {
    if (arm_.get(path)) return;
    context_.reporter.note("creating " + azure::type_and_name(path));
    arm_.create(path, body);
  }

  // Like `read_status`, but tells a stopped job from a failed one.
  std::optional<JobStatus> read_job(const Value& resource) {
    auto job = read_status(resource);
    if (!job) return std::nullopt;

    if (job->state == State::failed) {
      const auto stop_reason = read_stop_marker(resource);
      if (stop_reason) {
        job->reason = *stop_reason;
        job->state = stop_reason->empty() ? State::cancelled : State::failed;
      }
    }
    infer_replica_states(*job);
    return job;
  }

  void write_stop_marker(const Value& resource, const std::string& failure) {
    const auto marker = stop_marker_of(resource);
    const auto content = failure + "\n";
    try {
      copy_file(source_of(content, marker.path), context_.stores.open(marker), marker.path);
    } catch (const Error& error) {
      if (!error.is_from_service()) throw;
      context_.reporter.warn(fmt::format("the job will show as FAILED, not CANCELLED: {}", error.what()));
    }
  }

  // Nothing if train did not stop the job, or if the caller cannot read its storage.
  std::optional<std::string> read_stop_marker(const Value& resource) {
    constexpr std::uint64_t kMaxSize = 4 * kKiB;
    const auto marker = stop_marker_of(resource);
    if (!marker.is_azure() || storage_has_failed_) return std::nullopt;

    try {
      auto& store = context_.stores.open(marker);
      const auto entry = store.stat(marker.path);
      if (!entry || entry->size == 0) return std::nullopt;
      return trim(store.read(marker.path, /*version=*/"", /*offset=*/0, std::min(entry->size, kMaxSize)));
    } catch (const Error& error) {
      if (!error.is_from_service()) throw;
      storage_has_failed_ = true;
      return std::nullopt;
    }
  }

  std::vector<azure::LogFile> list_log_files(const JobStatus& job) {
    const StringMap query{{"outputdirectoryid", "stdouterr"}, {"linkexpiryinminutes", "60"}, {"maxresults", "1000"}};
    std::vector<azure::LogFile> files;
    arm_.list("POST", job_path(job.name) + "/listOutputFiles", query, [&](const Value& file) {
      const auto& name = file["name"].text();
      const bool is_stdout_or_stderr = name.starts_with("std") && file.has("downloadUrl");
      if (!is_stdout_or_stderr) return;
      files.push_back({.name = name, .replica = replica_of_log_file(name, job), .url = file["downloadUrl"].text()});
    });

    // The preparation ran first, so its lines are shown first.
    std::ranges::stable_partition(files, [](const azure::LogFile& file) { return file.replica == kSetupLog; });
    return files;
  }

  CheckResult check_cluster() {
    const auto& name = settings_.cluster.get();
    const auto cluster = arm_.get(settings_.cluster_path());
    if (cluster) {
      return {.result = CheckResult::Result::ok,
              .subject = "cluster",
              .detail = fmt::format("{} ({})", name, (*cluster)["properties"]["vmSize"].text())};
    }
    return {.result = settings_.create_cluster ? CheckResult::Result::ok : CheckResult::Result::failure,
            .subject = "cluster",
            .detail = name + " does not exist yet",
            .fix = "submit with --create-cluster"};
  }

  const Settings& settings_;
  Context& context_;
  azure::Client arm_;
  std::string jobs_path_;
  // Spares a list of many failed jobs from waiting for the same refusal or timeout again and again.
  bool storage_has_failed_ = false;
};

}  // namespace

std::unique_ptr<DiscoveringService<Facts>> make_service(const Settings& settings, Context& context) {
  return std::make_unique<Service>(settings, context);
}

}  // namespace train::batch_ai
