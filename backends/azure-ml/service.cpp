#include "backends/azure-ml/service.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/azure-ml/render.hpp"
#include "backends/common/azure/client.hpp"
#include "backends/common/azure/log_files.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/polling_watch.hpp"
#include "backends/common/untyped_backend.hpp"
#include "core/http/url.hpp"
#include "core/launcher/launcher.hpp"
#include "core/os/real_clock.hpp"
#include "core/storage/azure_account.hpp"
#include "core/storage/copy_file.hpp"

namespace train::azure_ml {
namespace {

const std::string& marks_of(const Value& job) { return job["properties"]["properties"][kMarksProperty].text(); }

std::optional<JobStatus> status_of(const Value& resource) {
  static const std::map<std::string, State> kStates{{"Preparing", State::preparing},
                                                    {"Provisioning", State::preparing},
                                                    {"Starting", State::preparing},
                                                    {"Running", State::running},
                                                    {"Finalizing", State::running},
                                                    {"NotResponding", State::running},
                                                    {"CancelRequested", State::cancelling},
                                                    {"Completed", State::succeeded},
                                                    {"Failed", State::failed},
                                                    {"Canceled", State::cancelled}};
  auto job = status_from_metadata(marks_of(resource));
  if (!job) return job;
  const auto& status = resource["properties"]["status"].text();
  if (kStates.contains(status)) job->state = kStates.at(status);
  if (status == "NotResponding" || status == "Paused") job->reason = "Azure ML reports it as " + status;
  job->native_id = resource["name"].text();
  job->instance = resource["systemData"]["createdAt"].text();
  job->create_time = parse_time(job->instance);
  job->link = resource["properties"]["services"]["Studio"]["endpoint"].text();
  settle_replicas(*job);
  return job;
}

// From user_logs/std_log.txt, std_log_process_3.txt and std_log_ps_0.txt.
std::string replica_of_file(const std::string& name, const JobStatus& job, std::int64_t processes) {
  const auto parts = split(name.substr(0, name.rfind('.')), "_");
  auto index = to_integer(parts.back()).value_or(0) / std::max<std::int64_t>(1, processes);
  for (const auto& each : job.replicas) {
    if ((each.replica.role == RoleKind::ps || !contains(parts, "ps")) && index-- == 0) return each.replica.name();
  }
  return "service";
}

class Service : public UntypedService {
 public:
  Service(const SettingValues& settings, Context& context)
      : context_(context),
        arm_(settings, context, "2026-05-01"),
        workspace_(workspace_path(settings)),
        cluster_(settings.get(azure::kCluster)) {}

  void discover(const Job& job, SettingValues& settings, Notices&) override {
    require_workspace();
    if (job.spec.mounts.empty() && job.bundle.remote_files.empty()) return;
    arm_.list("GET", workspace_ + "/datastores", {}, [&](const Value& datastore) {
      const auto& facts = datastore["properties"];
      const bool share = facts["datastoreType"].text() == "AzureFile";
      if (!share && facts["datastoreType"].text() != "AzureBlob") return;
      const Uri uri{share ? Uri::Kind::azure_files : Uri::Kind::azure_blob, facts["accountName"].text(),
                    facts[share ? "fileShareName" : "containerName"].text(), "", "core.windows.net"};
      if (facts["credentials"]["credentialsType"].text() == "None") {
        if (settings.is_on(kCopyStorageKey)) return;
        settings.put(kKeylessDatastore, datastore["name"].text());
      }
      if (!uri.account.empty() && !uri.container.empty())
        settings.put(kDatastore, uri.text() + "=" + datastore["name"].text());
    });
  }

  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    for (const auto& object : plan.shared) {
      const auto& facts = object["properties"];
      if (facts.has("fileShareName") && !facts["credentials"].has("secrets")) {
        throw Error(
            ErrorKind::rejected,
            fmt::format(
                "the workspace has no datastore for the share {}, and Azure ML mounts a share only with its key",
                facts["fileShareName"].text()),
            "give --copy-storage-key once, to register it");
      }
      if (facts["credentials"].has("secrets") || !arm_.get(object["id"].text()))
        arm_.send("PUT", object["id"].text(), Map{{"properties", facts}});
    }
    register_code(job, plan.body["properties"]["codeId"].text());
    StringMap headers;
    if (plan.body["properties"]["identity"]["identityType"].text() == "UserIdentity") {
      headers["x-azureml-token"] = context_.logins.azure("https://ml.azure.com").token();
    }
    // A PUT would change a job that has come meanwhile.
    if (arm_.get(path_of(job.spec.name)) || !arm_.create(path_of(job.spec.name), plan.body, headers))
      return std::nullopt;
    auto created = status(job.spec.name);
    return created && created->identity.digest == job.identity.digest ? created : std::nullopt;
  }

  std::optional<JobStatus> status(const std::string& name) override {
    const auto resource = arm_.get(path_of(name));
    if (!resource) return std::nullopt;
    auto job = status_of(*resource);
    if (!job || job->name != name)
      throw Error(ErrorKind::rejected,
                  fmt::format("the Azure ML job {} was not made by train", azure::resource_name(name)),
                  "choose another name");
    processes_ = to_integer(metadata_value(marks_of(*resource), "processes")).value_or(1);
    if (job->state >= State::running) add_history(*job);
    blame_by_logs(*job, [&] { return open_logs(*job, {}); });
    return job;
  }

  std::vector<JobStatus> list() override {
    require_workspace();
    std::vector<JobStatus> jobs;
    arm_.list("GET", workspace_ + "/jobs", {{"jobType", "Command"}}, [&](const Value& resource) {
      if (auto job = status_of(resource)) jobs.push_back(std::move(*job));
    });
    return jobs;
  }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return azure::read_log_files(arm_.http(), query, [this, job, processes = processes_] {
      std::vector<azure::LogFile> own;
      std::vector<azure::LogFile> system;
      const auto run = history(job);
      for (const auto& [name, url] : run["logFiles"].members()) {
        if (name.starts_with("user_logs/std_log"))
          own.push_back({name, replica_of_file(name, job, processes), url.text()});
        if (name.starts_with("azureml-logs/")) system.push_back({name, "service", url.text()});
      }
      return own.empty() ? system : own;
    });
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    return watch_by_polling(*this, job, query, sink, real_clock());
  }

  void cancel(const JobStatus& job, const std::string&) override { arm_.send("POST", path_of(job.name) + "/cancel"); }

  void remove(const JobStatus& job) override {
    const auto resource = arm_.get(path_of(job.name));
    const auto now = resource ? status_of(*resource) : std::nullopt;
    if (!now || now->instance != job.instance) return;
    if (now->state < State::succeeded) cancel(job, "");
    arm_.send("DELETE", path_of(job.name));
  }

  std::vector<CheckResult> doctor(const JobSpec& spec) override {
    using enum CheckResult::Result;
    auto findings = JobService::doctor(spec);
    if (cluster_.empty()) return findings;
    const bool exists = arm_.get(workspace_ + "/computes/" + url_encode(cluster_)).has_value();
    findings.push_back(exists ? CheckResult{ok, "cluster", cluster_}
                              : CheckResult{failure, "cluster", cluster_ + " does not exist",
                                            "name another, or leave --cluster out to run serverless"});
    return findings;
  }

 private:
  [[nodiscard]] std::string path_of(const std::string& name) const {
    return workspace_ + "/jobs/" + azure::resource_name(name);
  }

  const Value& require_workspace() {
    if (!workspace_facts_) workspace_facts_ = arm_.get(workspace_);
    if (!workspace_facts_)
      throw Error(ErrorKind::rejected, "there is no workspace " + split(workspace_, "/").back(),
                  "check --workspace and --resource-group");
    return *workspace_facts_;
  }

  void register_code(const Job& job, const std::string& id) {
    if (!id.starts_with(workspace_ + "/codes/train-") || arm_.get(id)) return;  // an overlay may name other code
    const auto place = arm_.send("POST", id + "/startPendingUpload",
                                 Map{{"pendingUploadType", "TemporaryBlobReference"}})["blobReferenceForConsumption"];
    const auto store = context_.stores.open_signed_container(place["credential"]["sasUri"].text());
    copy_file(source_of(launcher_script(
                            job.spec, job.bundle,
                            {.supervises = true, .reads_tf_config = true, .moves_paths = true, .prepares_once = true}),
                        kLauncherFile),
              *store, kLauncherFile);
    if (job.archive) {
      arm_.http().reporter().note(fmt::format("uploading {} of code", format_size(job.archive->size)));
      copy_file(source_of(*job.archive->file, "the code"), *store, kArchiveFile);
    }
    try {
      arm_.send("PUT", id, Map{{"properties", Map{{"codeUri", place["blobUri"]}}}});
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::rejected || !arm_.get(id)) throw;  // otherwise another submit was first
    }
  }

  // Resource Manager has no times, reasons or logs. A second service does, which the workspace names.
  Value history(const JobStatus& job) {
    if (history_.empty()) {
      const auto response = arm_.http().send({.url = require_workspace()["properties"]["discoveryUrl"].text()});
      if (!response.ok()) throw reply_error(response, "cannot find the workspace's run history");
      const auto api = trim_trailing(response.json()["api"].text(), '/');
      const auto host = parse_url(api).host;
      const bool is_azures =
          std::ranges::any_of(split(".azureml.ms .azureml.us .azureml.cn .ml.azure.us .ml.azure.cn", " "),
                              [&](const std::string& end) { return host.ends_with(end); });
      if (!is_azures || !api.starts_with("https://")) require_same_origin(api, arm_.endpoint());
      history_ = api + "/history/v1.0" + workspace_ + "/runs/";
    }
    const auto response = arm_.http().send({.url = history_ + url_encode(job.native_id) + "/details"}, &arm_.login());
    if (!response.ok() && response.status != 404)
      throw reply_error(response, "cannot read the job's run history", azure::describe_error(response.json()["error"]));
    return response.json();
  }

  void add_history(JobStatus& job) {
    try {
      const auto run = history(job);
      job.start_time = parse_time(run["startTimeUtc"].text());
      job.end_time = parse_time(run["endTimeUtc"].text());
      if (job.state == State::failed)
        job.reason = azure::describe_error(run["error"].has("error") ? run["error"]["error"] : run["error"]);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::rejected) throw;
      arm_.http().reporter().debug(error.what());  // the state is known without it
    }
  }

  Context& context_;
  azure::Client arm_;
  std::string workspace_;
  std::string cluster_;
  std::optional<Value> workspace_facts_;
  std::string history_;
  // On each node of the job that was read last.
  std::int64_t processes_ = 1;
};

}  // namespace

std::unique_ptr<JobService> make_service(const SettingValues& settings, Context& context) {
  return std::make_unique<Service>(settings, context);
}

}  // namespace train::azure_ml
