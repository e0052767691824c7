#include "backends/batch-ai/service.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/batch-ai/render.hpp"
#include "backends/common/azure/client.hpp"
#include "backends/common/azure/log_files.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/polling_watch.hpp"
#include "backends/common/untyped_backend.hpp"
#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/os/environment.hpp"
#include "core/os/real_clock.hpp"
#include "core/storage/copy_file.hpp"

namespace train::batch_ai {
namespace {

const std::string& marks_of(const Value& job) {
  return job["properties"]["environmentVariables"].find("name", kMarksVariable)["value"].text();
}

std::optional<JobStatus> status_of(const Value& resource) {
  static const std::map<std::string, State> kStates{{"running", State::running},
                                                    {"terminating", State::cancelling},
                                                    {"succeeded", State::succeeded},
                                                    {"failed", State::failed}};
  auto job = status_from_metadata(marks_of(resource));
  if (!job) return job;
  const auto& properties = resource["properties"];
  const auto& run = properties["executionInfo"];
  const auto state = kStates.find(lower(properties["executionState"].text()));
  job->state = lower(properties["provisioningState"].text()) == "failed" ? State::failed
               : state == kStates.end()                                  ? State::queued
                                                                         : state->second;
  job->native_id = resource["name"].text();
  job->instance = properties["creationTime"].text();
  job->create_time = parse_time(job->instance);
  job->start_time = parse_time(run["startTime"].text());
  job->end_time = parse_time(run["endTime"].text());
  Strings errors;
  for (const auto& error : run["errors"].items()) errors.push_back(azure::describe_error(error));
  if (job->state == State::failed)
    job->reason =
        errors.empty() && run.has("exitCode") ? "it exited with code " + run["exitCode"].text() : join(errors, "; ");
  if (job->state == State::queued) job->reason = "it waits for nodes of its cluster";
  return job;
}

// From stdout.txt, stdout-1.txt, stderr-wk-0.txt and stdout-ps-0.txt.
std::string replica_of_file(const std::string& name, const JobStatus& job) {
  if (contains(name, "job_prep")) return "setup";
  const auto parts = split(name.substr(0, name.rfind('.')), "-");
  auto index = to_integer(parts.back()).value_or(0);
  for (const auto& each : job.replicas) {
    if ((each.replica.role == RoleKind::ps) == contains(parts, "ps") && index-- == 0) return each.replica.name();
  }
  return "service";
}

class Service : public UntypedService {
 public:
  Service(const SettingValues& settings, Context& context)
      : settings_(settings),
        context_(context),
        arm_(settings, context, settings.get(kApiVersion, "2018-05-01")),
        jobs_(jobs_parent_path(settings) + "/jobs") {}

  void discover(const Job&, SettingValues& settings, Notices&) override {
    const auto cluster = arm_.get(cluster_path(settings));
    if (!cluster && !settings.is_on(kCreateCluster)) {
      throw Error(ErrorKind::rejected, "there is no cluster " + settings.get(azure::kCluster),
                  "name another, or give --create-cluster");
    }
    if (cluster) {
      settings.put(kClusterExists, "true");
      const auto& volumes = (*cluster)["properties"]["nodeSetup"]["mountVolumes"];
      for (const auto& share : volumes["azureFileShares"].items())
        note_mount(share["azureFileUrl"].text(), share, settings);
      for (const auto& blobs : volumes["azureBlobFileSystems"].items()) {
        note_mount(fmt::format("https://{}.blob.core.windows.net/{}", blobs["accountName"].text(),
                               blobs["containerName"].text()),
                   blobs, settings);
      }
    }
    settings_ = settings;
  }

  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    const auto make_if_missing = [&](const std::string& path, const Value& body) {
      if (arm_.get(path)) return;
      arm_.http().reporter().note("creating " + path.substr(path.rfind('/', path.rfind('/') - 1) + 1));
      arm_.create(path, body);
    };
    if (has_workspaces(settings_)) {
      if (!plan.shared.empty()) make_if_missing(scope_path(settings_), Map{{"location", location(settings_)}});
      make_if_missing(jobs_parent_path(settings_), {});
    }
    for (const auto& cluster : plan.shared) make_if_missing(cluster_path(settings_), cluster);
    if (!arm_.create(path_of(job.spec.name), plan.body)) return std::nullopt;
    auto created = status(job.spec.name);
    return created && created->identity.digest == job.identity.digest ? created : std::nullopt;
  }

  std::optional<JobStatus> status(const std::string& name) override {
    const auto resource = arm_.get(path_of(name));
    auto job = resource ? read(*resource) : std::nullopt;
    if (resource && (!job || job->name != name))
      throw Error(ErrorKind::rejected,
                  fmt::format("the Batch AI job {} was not made by train", azure::resource_name(name)),
                  "choose another name");
    if (!job) return job;
    // The service never gives their values back, and a log may show them.
    for (const auto& secret : (*resource)["properties"]["secrets"].items())
      register_secret(environment_or(secret["name"].text()));
    blame_by_logs(*job, [&] { return open_logs(*job, {}); });
    return job;
  }

  std::vector<JobStatus> list() override {
    std::vector<JobStatus> jobs;
    arm_.list("GET", jobs_, {}, [&](const Value& resource) {
      if (auto job = read(resource)) jobs.push_back(std::move(*job));
    });
    return jobs;
  }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return azure::read_log_files(arm_.http(), query, [this, job] {
      std::vector<azure::LogFile> files;
      const StringMap options{
          {"outputdirectoryid", "stdouterr"}, {"linkexpiryinminutes", "60"}, {"maxresults", "1000"}};
      arm_.list("POST", path_of(job.name) + "/listOutputFiles", options, [&](const Value& file) {
        const auto& name = file["name"].text();
        if (name.starts_with("std") && file.has("downloadUrl"))
          files.push_back({name, replica_of_file(name, job), file["downloadUrl"].text()});
      });
      std::ranges::stable_partition(files, [](const azure::LogFile& file) { return file.replica == "setup"; });
      return files;
    });
  }

  // Batch AI ends a stopped job as failed, so a file beside its logs tells the two apart.
  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    return watch_by_polling(*this, job, query, sink, real_clock());
  }

  void cancel(const JobStatus& job, const std::string& failure) override {
    const auto resource = arm_.get(path_of(job.name));
    if (!resource) return;
    try {
      const auto note = stop_note(*resource);
      copy_file(source_of(failure + "\n", note.path), context_.stores.open(note), note.path);
    } catch (const Error& error) {
      if (!error.is_from_service()) throw;
      arm_.http().reporter().warn(fmt::format("the job will show as FAILED, not CANCELLED: {}", error.what()));
    }
    arm_.send("POST", path_of(job.name) + "/terminate");
  }

  void remove(const JobStatus& job) override {
    const auto resource = arm_.get(path_of(job.name));
    if (resource && (*resource)["properties"]["creationTime"].text() == job.instance)
      arm_.send("DELETE", path_of(job.name));
  }

  std::vector<CheckResult> doctor(const JobSpec& spec) override {
    using enum CheckResult::Result;
    auto findings = JobService::doctor(spec);
    const auto name = settings_.get(azure::kCluster);
    const auto cluster = arm_.get(cluster_path(settings_));
    findings.push_back(
        cluster ? CheckResult{ok, "cluster", fmt::format("{}, of {}", name, (*cluster)["properties"]["vmSize"].text())}
                : CheckResult{settings_.is_on(kCreateCluster) ? ok : failure, "cluster", name + " does not exist yet",
                              "submit with --create-cluster"});
    return findings;
  }

 private:
  static void note_mount(const std::string& location, const Value& volume, SettingValues& settings) {
    const auto uri = try_parse_uri(location);
    if (uri && uri->is_azure() && uri->path.empty())
      settings.put(kClusterMount, location + "=" + volume["relativeMountPath"].text());
  }

  static Uri stop_note(const Value& resource) {
    const auto instance = resource["id"].text() + resource["properties"]["creationTime"].text();
    return parse_uri(metadata_value(marks_of(resource), "home"))
        .child("packages/stopped-" + sha256_hex(lower(instance)).substr(0, 16));
  }

  [[nodiscard]] std::string path_of(const std::string& name) const { return jobs_ + "/" + azure::resource_name(name); }

  std::optional<std::string> why_stopped(const Value& resource) {
    const auto note = stop_note(resource);
    try {
      auto& store = context_.stores.open(note);
      const auto entry = note.is_azure() && storage_answers_ ? store.stat(note.path) : std::nullopt;
      if (entry && entry->size > 0)
        return trim(store.read(note.path, "", 0, std::min<std::uint64_t>(entry->size, 4 * kKiB)));
    } catch (const Error& error) {
      if (!error.is_from_service()) throw;
      storage_answers_ = false;
    }
    return std::nullopt;
  }

  std::optional<JobStatus> read(const Value& resource) {
    auto job = status_of(resource);
    if (!job) return job;
    if (const auto failure = job->state == State::failed ? why_stopped(resource) : std::nullopt) {
      job->reason = *failure;
      if (failure->empty()) job->state = State::cancelled;
    }
    settle_replicas(*job);
    return job;
  }

  SettingValues settings_;
  Context& context_;
  azure::Client arm_;
  std::string jobs_;
  bool storage_answers_ = true;
};

}  // namespace

std::unique_ptr<JobService> make_service(const SettingValues& settings, Context& context) {
  return std::make_unique<Service>(settings, context);
}

}  // namespace train::batch_ai
