#include "backends/vertex/service.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/create_once.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/staging.hpp"
#include "backends/common/stored_record.hpp"
#include "backends/vertex/buckets.hpp"
#include "backends/vertex/labels.hpp"
#include "backends/vertex/logs.hpp"
#include "backends/vertex/status.hpp"
#include "backends/vertex/tuning.hpp"
#include "backends/vertex/watch.hpp"
#include "core/auth/google_login.hpp"
#include "core/backend/context.hpp"
#include "core/document/json.hpp"
#include "core/http/paging.hpp"
#include "core/http/url.hpp"

namespace train::vertex {
namespace {

constexpr Milliseconds kDeletePollInterval{500};
constexpr Seconds kDeleteTimeout{60};
// Vertex's IDs are longer than this. A shorter number, such as a date, is a job's name.
constexpr std::size_t kMinIdDigits = 10;

// The collections of jobs. Each name is also the key of their list in a reply.
constexpr const char* kCustomJobs = "customJobs";
constexpr const char* kTuningJobs = "hyperparameterTuningJobs";

const char* collection_of(const JobStatus& job) { return job.search ? kTuningJobs : kCustomJobs; }

std::string location_url(const Settings& settings, const GoogleLogin& login) {
  const auto endpoint =
      login.endpoint("aiplatform", fmt::format("https://{}-aiplatform.googleapis.com", settings.region));
  return fmt::format("{}/v1/projects/{}/locations/{}/", endpoint, settings.project, settings.region);
}

// gcloud's commands name a job by its ID, or by the resource name that ends in it.
bool is_id_or_resource_name(const std::string& name) {
  const auto id = job_id(name);
  const bool is_id = id.size() >= kMinIdDigits && std::ranges::all_of(id, is_digit);
  return is_id && (id == name || name.starts_with("projects/"));
}

// https://cloud.google.com/vertex-ai/docs/reference/rest/v1/projects.locations.customJobs
class Service : public JobService {
 public:
  Service(const Settings& settings, Context& context)
      : settings_(settings),
        context_(context),
        login_(context.logins.google()),
        location_url_(location_url(settings, login_)) {}

  // Every create request makes a new job, so it is never simply sent again.
  std::optional<JobStatus> create(const Job& job, const Plan& plan) override {
    if (job.archive) warn_unless_regional(code_location(job, "").container, context_);

    const auto body = to_json(plan.body);
    const auto* collection = is_tuning_job(plan.body) ? kTuningJobs : kCustomJobs;
    const auto send = [&] {
      const auto created =
          call({.method = "POST", .url = location_url_ + collection, .body = body, .repeatable = false},
               "cannot create the job");
      return job_id(created["name"].text());
    };
    const auto find = [&] { return jobs_named(collection, job.spec.name); };
    const auto discard = [&](const JobStatus& duplicate) { remove(duplicate); };
    return create_once({.send = send, .find = find, .discard = discard}, context_.clock);
  }

  std::optional<JobStatus> status(const std::string& name) override {
    // Reading one job is cheaper than a list, and never out of date.
    if (url_by_name_.contains(name)) {
      auto job = get(url_by_name_.at(name));
      if (job) return job;
    }

    for (const auto* collection : {kCustomJobs, kTuningJobs}) {
      const auto jobs = jobs_named(collection, name);
      if (!jobs.empty()) {
        url_by_name_[name] = job_url(jobs.front());
        return jobs.front();
      }
      auto job = is_id_or_resource_name(name) ? get(job_url(collection, job_id(name))) : std::nullopt;
      if (job) return job;
    }
    return std::nullopt;
  }

  std::vector<JobStatus> list() override {
    auto jobs = jobs_matching(kCustomJobs, "");
    std::ranges::move(jobs_matching(kTuningJobs, ""), std::back_inserter(jobs));
    return with_brief_records(std::move(jobs));
  }

  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return read_logs(context_, settings_.project, job, query);
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    return watch_custom_job(*this, context_, settings_.project, job, query, sink);
  }

  std::optional<Archive> fetch_code(const JobStatus& job) override { return fetch_staged_code(job, context_.stores); }

  void cancel(const JobStatus& job, const std::string&) override {
    try {
      call({.method = "POST", .url = job_url(job) + ":cancel", .body = "{}"}, "cannot cancel the job");
    } catch (const Error& error) {
      // Vertex refuses to cancel a job that has ended in the meantime, and that is not a failure.
      const auto current = error.kind() == ErrorKind::rejected ? get(job_url(job)) : job;
      if (current && is_active(current->state)) throw;
    }
  }

  void remove(const JobStatus& job) override {
    // Vertex deletes only a job that has ended.
    if (!has_ended(job.state)) cancel(job, "");
    while (!has_ended_or_is_gone(job_url(job))) context_.clock.sleep(kDeletePollInterval);

    call({.method = "DELETE", .url = job_url(job)}, "cannot delete the job");

    // Deleting takes a while, and the name is free only afterwards.
    const Deadline deadline(context_.clock, kDeleteTimeout);
    while (!deadline.passed() && get(job_url(job))) context_.clock.sleep(kDeletePollInterval);
  }

 private:
  [[nodiscard]] std::string job_url(std::string_view collection, const std::string& id) const {
    return fmt::format("{}{}/{}", location_url_, collection, url_encode(id));
  }
  [[nodiscard]] std::string job_url(const JobStatus& job) const { return job_url(collection_of(job), job.instance); }

  // Null if the request is for one job, and that does not exist.
  Value call(Request request, std::string_view action) {
    if (!request.body.empty()) request.headers["content-type"] = "application/json";
    const auto response = context_.http.send(request, &login_);

    const auto path = cut(request.url.substr(location_url_.size()), "?").first;
    const bool is_for_one_job = contains(path, "/");
    if (response.status == 404 && is_for_one_job) return {};
    // Someone who may use only custom jobs has no tuning jobs.
    if (response.status == 403 && request.method != "POST" && path == kTuningJobs) return {};
    if (!response.ok()) throw google_error(response, action);
    return response.json();
  }

  std::optional<JobStatus> get(const std::string& url) {
    return read_status(call({.url = url}, "cannot read the job"), settings_);
  }

  bool has_ended_or_is_gone(const std::string& url) {
    const auto job = get(url);
    return !job || has_ended(job->state);
  }

  // An empty filter matches every job.
  std::vector<JobStatus> jobs_matching(const char* collection, const std::string& filter) {
    StringMap query{{"pageSize", "100"}};
    if (!filter.empty()) query["filter"] = filter;

    std::vector<JobStatus> jobs;
    PageGuard pages("jobs");
    while (true) {
      const auto page = call({.url = with_query(location_url_ + collection, query)}, "cannot list the jobs");
      for (const auto& custom_job : page[collection].items()) {
        auto job = read_status(custom_job, settings_);
        if (job) jobs.push_back(std::move(*job));
      }

      const auto token = pages.next(page["nextPageToken"].text());
      if (token.empty()) return jobs;
      query["pageToken"] = token;
    }
  }

  // Oldest first. Vertex lets jobs share a name, and the oldest counts as its owner.
  std::vector<JobStatus> jobs_named(const char* collection, const std::string& name) {
    auto jobs = jobs_matching(collection, fmt::format("labels.{}={}", kJobLabel, job_label(name)));
    std::erase_if(jobs, [&](const JobStatus& job) { return job.name != name; });
    std::ranges::sort(jobs, {}, [](const JobStatus& job) { return std::pair(job.create_time, job.instance); });
    return jobs;
  }

  const Settings& settings_;
  Context& context_;
  GoogleLogin& login_;
  std::string location_url_;
  StringMap url_by_name_;
};

}  // namespace

std::unique_ptr<JobService> make_service(const Settings& settings, Context& context) {
  if (settings.error) throw Error(*settings.error);
  return std::make_unique<Service>(settings, context);
}

}  // namespace train::vertex
