#include "backends/vertex/service.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/job_metadata.hpp"
#include "backends/common/polling_watch.hpp"
#include "backends/common/untyped_backend.hpp"
#include "backends/vertex/logs.hpp"
#include "backends/vertex/render.hpp"
#include "core/auth/gcloud_properties.hpp"
#include "core/document/json.hpp"
#include "core/http/paging.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"
#include "core/spec/names.hpp"

namespace train::vertex {
namespace {

State state_of(const std::string& name) {
  static const std::map<std::string, State> kStates{
      {"PENDING", State::preparing},          {"RUNNING", State::running},       {"UPDATING", State::running},
      {"SUCCEEDED", State::succeeded},        {"FAILED", State::failed},         {"EXPIRED", State::failed},
      {"PARTIALLY_SUCCEEDED", State::failed}, {"CANCELLING", State::cancelling}, {"CANCELLED", State::cancelled}};
  const auto found = kStates.find(replace_all(name, "JOB_STATE_", ""));
  return found == kStates.end() ? State::queued : found->second;
}

// "The replica workerpool1-0 exited with a non-zero status of 7. ..."
void blame(JobStatus& job) {
  const auto words = split(job.reason, " ");
  const auto task = std::ranges::find_if(words, [](const std::string& word) { return word.starts_with("workerpool"); });
  const auto rest = split_once(job.reason, "status of ");
  const auto code =
      rest ? to_integer(rest->second.substr(0, rest->second.find_first_not_of("0123456789"))) : std::nullopt;
  if (task == words.end() || !code) return;
  const auto name = replica_of_task(job, *task);
  for (auto& replica : job.replicas) {
    if (replica.replica.name() != name) continue;
    replica = {replica.replica, State::failed, static_cast<int>(*code)};
    job.reason = describe_failure(job);
  }
}

std::string required_name(const SettingValues& settings, const Setting& setting, const std::string& otherwise) {
  auto name = settings.require(setting, otherwise);
  if (!only_alnum_or(name, &setting == &kRegion ? "-" : "-.:"))
    throw usage_error(fmt::format("--{}: '{}' is not a name on Google Cloud", setting.name, name));
  return name;
}

class Service : public JobService {
 public:
  Service(const SettingValues& settings, Context& context) : http_(context.http), login_(context.logins.google()) {
    const auto property = [&](const char* name) {
      return gcloud_property(name, context.logins.options().configuration);
    };
    const auto own_project = property("core/project");
    const auto own_region = property("ai/region");
    project_ =
        required_name(settings, kProject, own_project.empty() ? environment_or("GOOGLE_CLOUD_PROJECT") : own_project);
    region_ = required_name(settings, kRegion, own_region.empty() ? property("compute/region") : own_region);
    jobs_ = fmt::format("{}/v1/projects/{}/locations/{}/customJobs",
                        google_endpoint("aiplatform", fmt::format("https://{}-aiplatform.googleapis.com", region_)),
                        project_, region_);
  }

  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    const auto body = to_json(plan.body);
    const auto send = [&] {
      return split(call({.method = "POST", .url = jobs_, .body = body, .repeatable = false},
                        "cannot create the job")["name"]
                       .text(),
                   "/")
          .back();
    };
    return create_once({send, [&] { return named(job.spec.name); }, [&](const JobStatus& twin) { remove(twin); }},
                       real_clock());
  }

  std::optional<JobStatus> status(const std::string& name) override {
    // Reading one job is cheaper than a list, and never behind.
    if (auto known = ids_.contains(name) ? get(ids_[name]) : std::nullopt) return known;
    const auto jobs = named(name);
    if (!jobs.empty()) {
      ids_[name] = jobs[0].instance;
      return jobs[0];
    }
    // gcloud's commands name a job by its number, or by the path that ends in it.
    const auto id = split(name, "/").back();
    return std::ranges::all_of(id, is_digit) && id.size() > 9 && (id == name || name.starts_with("projects/"))
               ? get(id)
               : std::nullopt;
  }

  std::vector<JobStatus> list() override { return matching(""); }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return read_logs(http_, login_, project_, job, query);
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    return watch_by_polling(*this, job, query, sink, real_clock(), Seconds(4));
  }

  void cancel(const JobStatus& job, const std::string&) override {
    try {
      call({.method = "POST", .url = url_of(job.instance) + ":cancel", .body = "{}"}, "cannot cancel the job");
    } catch (const Error& error) {
      const auto now = error.kind() == ErrorKind::rejected ? get(job.instance) : job;
      if (now && now->state < State::succeeded) throw;  // otherwise it has ended by itself meanwhile
    }
  }

  // Vertex deletes only a job that has ended.
  void remove(const JobStatus& job) override {
    if (!has_ended(job.state)) cancel(job, "");
    for (auto now = get(job.instance); now && !has_ended(now->state); now = get(job.instance))
      real_clock().sleep(Milliseconds(500));
    call({.method = "DELETE", .url = url_of(job.instance)}, "cannot delete the job");
    for (const Deadline timeout(real_clock(), Seconds(60)); !timeout.passed() && get(job.instance);)
      real_clock().sleep(Milliseconds(500));
  }

 protected:
  // Cloud Logging allows a project 60 reads a minute.
 private:
  [[nodiscard]] std::string url_of(const std::string& id) const { return jobs_ + "/" + url_encode(id); }

  // Null if one job was asked for and is not there.
  Value call(Request request, std::string_view action) {
    if (!request.body.empty()) request.headers["content-type"] = "application/json";
    const auto response = http_.send(request, &login_);
    if (response.status == 404 && request.url.starts_with(jobs_ + "/")) return {};
    if (!response.ok()) throw google_error(response, action);
    return response.json();
  }

  [[nodiscard]] std::optional<JobStatus> status_of(const Value& resource) const {
    const auto& labels = resource["labels"];
    if (!labels.has(kJobLabel)) return std::nullopt;
    const auto id = split(resource["name"].text(), "/").back();
    JobStatus job{.name = resource["displayName"].text(),
                  .native_id = resource["name"].text(),
                  .instance = id,
                  .identity = {labels[kDigestLabel].text()},
                  .labels = labels.text_map(),
                  .state = state_of(resource["state"].text()),
                  .create_time = parse_time(resource["createTime"].text()),
                  .start_time = parse_time(resource["startTime"].text()),
                  .end_time = parse_time(resource["endTime"].text()),
                  .link = fmt::format("https://console.cloud.google.com/vertex-ai/locations/{}/training/{}?project={}",
                                      region_, id, project_)};
    for (const auto* ours : {kJobLabel, kDigestLabel, kRolesLabel}) job.labels.erase(ours);
    for (const auto& replica :
         replicas_of_layout(replace_all(replace_all(labels[kRolesLabel].text(), "-", ":"), "_", ",")))
      job.replicas.push_back({replica});
    if (job.state != State::cancelled) job.reason = resource["error"]["message"].text();
    settle_replicas(job);
    if (job.state == State::failed) blame(job);
    return job;
  }

  std::optional<JobStatus> get(const std::string& id) {
    return status_of(call({.url = url_of(id)}, "cannot read the job"));
  }

  std::vector<JobStatus> matching(const std::string& filter) {
    std::vector<JobStatus> jobs;
    StringMap query{{"pageSize", "100"}};
    if (!filter.empty()) query["filter"] = filter;
    PageGuard pages("jobs");
    do {
      const auto page = call({.url = with_query(jobs_, query)}, "cannot list the jobs");
      for (const auto& resource : page["customJobs"].items()) {
        if (auto job = status_of(resource)) jobs.push_back(std::move(*job));
      }
      query["pageToken"] = pages.next(page["nextPageToken"].text());
    } while (!query["pageToken"].empty());
    return jobs;
  }

  std::vector<JobStatus> named(const std::string& name) {
    auto jobs = matching(fmt::format("labels.{}={}", kJobLabel, dns_name(name, 63)));
    std::erase_if(jobs, [&](const JobStatus& job) { return job.name != name; });
    std::ranges::sort(jobs, {}, [](const JobStatus& job) { return std::pair(job.create_time, job.instance); });
    return jobs;
  }

  HttpClient& http_;
  GoogleLogin& login_;
  std::string project_;
  std::string region_;
  std::string jobs_;
  StringMap ids_;
};

}  // namespace

std::unique_ptr<JobService> make_service(const SettingValues& settings, Context& context) {
  return std::make_unique<Service>(settings, context);
}

}  // namespace train::vertex
