#include "backends/vertex/logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "backends/common/log_filter.hpp"
#include "backends/vertex/render.hpp"
#include "core/auth/google_login.hpp"
#include "core/document/json.hpp"
#include "core/http/paging.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"

namespace train::vertex {
namespace {

// How far each read looks back for entries that came late. The last read finds any that came later still.
constexpr Seconds kOverlap{20};
// How long the log must stay unchanged, once the job has ended, to count as whole.
constexpr Seconds kQuiet{4};
// After this long, nothing more is on its way.
constexpr Seconds kSettled{30};

class EntryReader : public LogReader {
 public:
  EntryReader(HttpClient& http, Authorizer& login, std::string project, JobStatus job, std::optional<Time> since)
      : http_(http), login_(login), project_(std::move(project)), job_(std::move(job)), since_(since) {}

  void read(LogSink& sink, bool last) override {
    const bool first = !newest_;
    read_from(first ? since_ : *newest_ - kOverlap, sink);
    if (!last || (first && job_.end_time && real_clock().now() > *job_.end_time + kSettled)) return;
    const Deadline timeout(real_clock(), kSettled);
    do {
      sink.flush();
      real_clock().sleep(kQuiet);
    } while (read_from(since_, sink) > 0 && !timeout.passed());
  }

 private:
  // Returns how many entries were new.
  std::size_t read_from(std::optional<Time> start, LogSink& sink) {
    auto filter = fmt::format(R"(resource.type="ml_job" AND resource.labels.job_id="{}")", job_.instance);
    if (start) filter += fmt::format(R"( AND timestamp>="{}")", format_time(*start));
    Value query = Map{{"resourceNames", Strings{"projects/" + project_}},
                      {"orderBy", "timestamp asc"},
                      {"pageSize", 1000},
                      {"filter", filter}};
    const auto before = seen_.size();
    PageGuard pages("the logs");
    std::string token;
    do {
      const auto body = to_json(query);
      const auto response = http_.send({"POST", url_, {{"content-type", "application/json"}}, body}, &login_);
      if (!response.ok()) throw google_error(response, "cannot read the logs", "that takes the role Logs Viewer");
      const auto page = response.json();
      for (const auto& entry : page["entries"].items()) deliver(entry, sink);
      token = pages.next(page["nextPageToken"].text());
      query.set("pageToken", token);
    } while (!token.empty());
    return seen_.size() - before;
  }

  void deliver(const Value& entry, LogSink& sink) {
    const auto& task = entry["resource"]["labels"]["task_name"].text();
    // A hash keeps the memory small; two entries of one job share one about never.
    if (!seen_.insert(std::hash<std::string>()(join({entry["timestamp"].text(), entry["insertId"].text(), task}, " ")))
             .second)
      return;
    const auto time = parse_time(entry["timestamp"].text());
    newest_ = std::max(newest_, time);
    const auto& payload = entry["jsonPayload"];
    auto text = payload.is_null()        ? entry["textPayload"].text()
                : payload.has("message") ? payload["message"].text()
                                         : to_json(payload);
    if (text.ends_with('\n')) text.pop_back();
    const auto replica = replica_of_task(job_, task);
    for (const auto& line : split(text, "\n")) sink.write({replica, time, line});
  }

  HttpClient& http_;
  Authorizer& login_;
  std::string url_ = google_endpoint("logging", "https://logging.googleapis.com") + "/v2/entries:list";
  std::string project_;
  JobStatus job_;
  std::optional<Time> since_;
  std::optional<Time> newest_;
  std::unordered_set<std::size_t> seen_;
};

}  // namespace

std::string replica_of_task(const JobStatus& job, const std::string& task) {
  const auto parts = split_once(task, "-");
  auto index = parts ? to_integer(parts->second).value_or(-1) : -1;
  for (int rank = 0; index >= 0 && rank < std::ssize(job.replicas); ++rank) {
    const auto& replica = job.replicas[rank].replica;
    if (parts->first == fmt::format("workerpool{}", pool_of(replica, rank)) && index-- == 0) return replica.name();
  }
  return "service";
}

std::unique_ptr<LogReader> read_logs(HttpClient& http, Authorizer& login, const std::string& project,
                                     const JobStatus& job, const LogQuery& query) {
  return filter_logs(std::make_unique<EntryReader>(http, login, project, job, query.since), query);
}

}  // namespace train::vertex
