#include "backends/azure-ml/service.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "backends/azure-ml/assets.hpp"
#include "backends/azure-ml/datastores.hpp"
#include "backends/azure-ml/job_resources.hpp"
#include "backends/azure-ml/outputs.hpp"
#include "backends/azure-ml/run_history.hpp"
#include "backends/azure-ml/status.hpp"
#include "backends/common/azure/client.hpp"
#include "backends/common/azure/log_files.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/polling_watch.hpp"
#include "backends/common/replica_states.hpp"
#include "backends/common/stored_record.hpp"
#include "core/http/url.hpp"

namespace train::azure_ml {
namespace {

constexpr const char* kApiVersion = "2026-05-01";

// What a token for Azure ML itself is called in the cloud that has this Resource Manager.
std::string token_audience(const std::string& arm_endpoint) {
  const auto host = lower(parse_url(arm_endpoint).host);
  if (host.ends_with(".chinacloudapi.cn")) return "https://ml.azure.cn";
  if (host.ends_with(".usgovcloudapi.net")) return "https://ml.azure.us";
  return "https://ml.azure.com";
}

class Service : public DiscoveringService<Facts> {
 public:
  Service(const Settings& settings, Context& context)
      : settings_(settings),
        context_(context),
        arm_(context, settings.endpoint.get(), kApiVersion),
        jobs_(arm_, settings.workspace_path) {}

  Facts discover(const Job& job, Notices&) override {
    require_workspace();
    const bool mounts_anything = !job.spec.mounts.empty() || !job.bundle.remote_files.empty();
    return mounts_anything ? discover_datastores(settings_, arm_) : Facts();
  }

  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    for (const auto& object : plan.shared) register_shared_object(object);
    const auto code = code_asset_of(settings_.workspace_path, job);
    // An overlay may have named other code.
    if (plan.body["properties"]["codeId"].text() == code.id) register_code_asset(code, arm_, context_);

    if (!jobs_.create(job.spec.name, plan.body, headers_for(plan.body))) return std::nullopt;

    auto created = status(job.spec.name);
    const bool is_ours = created && created->identity.digest == job.identity.digest;
    return is_ours ? created : std::nullopt;
  }

  std::optional<JobStatus> status(const std::string& name) override {
    const auto resource = jobs_.find(name);
    if (!resource) return std::nullopt;

    auto job = read_status(*resource);
    if (!job || job->name != name) {
      throw Error(ErrorKind::rejected,
                  fmt::format("the Azure ML job {} was not created by train", azure::resource_name(name)),
                  "choose another name");
    }
    JobStatus& found = *job;
    processes_by_job_[{found.native_id, found.instance}] = read_processes_per_node(*resource);

    if (found.job_dir.empty()) found.job_dir = uri_of(output_folder_of(*resource));
    if (!is_waiting(found.state)) add_times_and_reason(found);
    const auto list_files = [&] { return list_log_files(found, processes_on_each_node(found)); };
    find_failures_in_logs(found, [&] { return azure::read_log_file_ends(context_, list_files); });
    return job;
  }

  std::vector<JobStatus> list() override {
    require_workspace();
    std::vector<JobStatus> jobs;
    arm_.list("GET", settings_.workspace_path + "/jobs", {{"jobType", "Command"}}, [&](const Value& resource) {
      auto job = read_status(resource);
      if (job) jobs.push_back(std::move(*job));
    });
    return with_brief_records(std::move(jobs));
  }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    const auto processes = processes_on_each_node(job);
    return azure::read_log_files(context_, query, [this, job, processes] { return list_log_files(job, processes); });
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    return watch_by_polling(*this, job, query, sink, context_.clock);
  }

  std::optional<Archive> fetch_code(const JobStatus& job) override {
    const auto resource = arm_.get(job_path(job)).value_or(Value());
    return fetch_code_asset(resource["properties"]["codeId"].text(), settings_.workspace_path, arm_, context_);
  }

  void cancel(const JobStatus& job, const std::string&) override { arm_.post(job_path(job) + "/cancel"); }

  void remove(const JobStatus& job) override {
    const auto resource = jobs_.find(job.name);
    if (!resource) return;
    const auto current = read_status(*resource);
    if (!current || current->instance != job.instance) return;

    if (is_active(current->state)) cancel(*current, "");
    const bool is_still_there = has_ended(current->state) || await_stop(*current);
    if (is_still_there) arm_.remove(job_path(*current));
  }

  std::vector<CheckResult> doctor(const JobSpec& spec) override {
    auto results = JobService::doctor(spec);
    if (!settings_.is_serverless()) results.push_back(check_cluster());
    return results;
  }

 private:
  [[nodiscard]] std::string job_path(const JobStatus& job) const {
    return settings_.workspace_path + "/jobs/" + url_encode(job.native_id);
  }

  // Empty if it cannot be told. Not every user may read a datastore, and a status must not require that.
  std::string uri_of(const DatastoreFolder& folder) {
    if (folder.datastore.empty()) return "";
    if (!datastore_roots_.contains(folder.datastore)) {
      auto& root = datastore_roots_[folder.datastore];
      try {
        root = root_of_datastore(folder.datastore, settings_, arm_);
      } catch (const Error& error) {
        if (!error.is_from_service()) throw;
        context_.reporter.debug(error.what());
      }
    }
    const auto& root = datastore_roots_.at(folder.datastore);
    return root ? root->child(folder.path).text() : "";
  }

  // The service may refuse to delete a job that has not ended. False if the job is gone, or another has its name.
  bool await_stop(const JobStatus& job) {
    const Deadline deadline(context_.clock, std::chrono::minutes(10));
    constexpr Milliseconds kLongestPause = Seconds(5);
    Milliseconds pause(200);
    while (true) {
      const auto current = read_status(arm_.get(job_path(job)).value_or(Value()));
      if (!current || current->instance != job.instance) return false;
      if (has_ended(current->state) || deadline.passed()) return true;
      context_.clock.sleep(pause);
      pause = std::min(pause * 2, kLongestPause);
    }
  }

  // Without this check, a misspelt workspace would look like one with no jobs.
  const Value& require_workspace() {
    if (!workspace_) workspace_ = arm_.get(settings_.workspace_path);
    if (!workspace_) {
      throw Error(ErrorKind::rejected, "there is no workspace " + split(settings_.workspace_path, "/").back(),
                  "check --workspace and --resource-group");
    }
    return *workspace_;
  }

  RunHistory& run_history() {
    if (!run_history_) {
      const auto& discovery_url = require_workspace()["properties"]["discoveryUrl"].text();
      run_history_ = std::make_unique<RunHistory>(context_, arm_, settings_.workspace_path, discovery_url);
    }
    return *run_history_;
  }

  void register_shared_object(const Value& object) {
    check_mountable(object);
    const auto& id = object["id"].text();
    // A datastore that is given a key replaces one of its name that has none.
    if (holds_account_key(object) || !arm_.get(id)) arm_.put(id, Map{{"properties", object["properties"]}});
  }

  // A job that acts as the user needs a token of the user's for Azure ML itself.
  StringMap headers_for(const Value& body) {
    if (body["properties"]["identity"]["identityType"].text() != "UserIdentity") return {};
    return {{"x-azureml-token", context_.logins.azure(token_audience(arm_.endpoint())).token()}};
  }

  void add_times_and_reason(JobStatus& job) {
    Value run;
    try {
      run = run_history().details(job.native_id);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::rejected) throw;
      // The state is known without the run history.
      context_.reporter.debug(error.what());
      return;
    }

    job.start_time = parse_time(run["startTimeUtc"].text());
    job.end_time = parse_time(run["endTimeUtc"].text());
    if (job.state == State::failed) {
      const auto& error = run["error"];
      job.reason = azure::describe_error(error.has("error") ? error["error"] : error);
    }
  }

  std::int64_t processes_on_each_node(const JobStatus& job) {
    const auto known = processes_by_job_.find({job.native_id, job.instance});
    if (known != processes_by_job_.end()) return known->second;
    return read_processes_per_node(arm_.get(job_path(job)).value_or(Value()));
  }

  // The program's own logs. Until it has any, the service's, which say why it has not started.
  std::vector<azure::LogFile> list_log_files(const JobStatus& job, std::int64_t processes_per_node) {
    std::vector<azure::LogFile> program_logs;
    std::vector<azure::LogFile> service_logs;
    const auto run = run_history().details(job.native_id);
    for (const auto& [name, url] : run["logFiles"].members()) {
      if (name.starts_with("user_logs/std_log")) {
        const auto replica = replica_of_log_file(name, job, processes_per_node);
        program_logs.push_back({.name = name, .replica = replica, .url = url.text()});
      } else if (name.starts_with("azureml-logs/")) {
        service_logs.push_back({.name = name, .replica = azure::kServiceLog, .url = url.text()});
      }
    }
    return program_logs.empty() ? service_logs : program_logs;
  }

  CheckResult check_cluster() {
    const auto& name = settings_.cluster.get();
    if (arm_.get(settings_.cluster_path())) {
      return {.result = CheckResult::Result::ok, .subject = "cluster", .detail = name};
    }
    return {.result = CheckResult::Result::failure,
            .subject = "cluster",
            .detail = name + " does not exist",
            .fix = "name another, or leave --cluster out to run serverless"};
  }

  const Settings& settings_;
  Context& context_;
  azure::Client arm_;
  JobResources jobs_;
  // These two are fetched when first needed.
  std::optional<Value> workspace_;
  std::unique_ptr<RunHistory> run_history_;
  std::map<std::string, std::optional<Uri>> datastore_roots_;
  // The processes on each node, by native ID and instance, for the jobs whose status has been read.
  std::map<std::pair<std::string, std::string>, std::int64_t> processes_by_job_;
};

}  // namespace

std::unique_ptr<DiscoveringService<Facts>> make_service(const Settings& settings, Context& context) {
  return std::make_unique<Service>(settings, context);
}

}  // namespace train::azure_ml
