#include "backends/vertex/logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "backends/common/log_filter.hpp"
#include "backends/vertex/pools.hpp"
#include "core/auth/google_login.hpp"
#include "core/document/json.hpp"
#include "core/http/paging.hpp"

namespace train::vertex {
namespace {

// How far each read looks back for entries that came late. The last read finds any that came later still.
constexpr Seconds kOverlap{20};
// How long the log must stay unchanged, once the job has ended, to count as complete.
constexpr Seconds kQuietTime{4};
// The longest that an entry is expected to take to arrive.
constexpr Seconds kMaxDelay{30};
constexpr int kEntriesPerPage = 1000;

// https://cloud.google.com/logging/docs/reference/v2/rest/v2/LogEntry
std::string text_of_entry(const Value& entry) {
  const auto& payload = entry["jsonPayload"];
  if (payload.is_null()) return entry["textPayload"].text();
  return payload.has("message") ? payload["message"].text() : to_json(payload);
}

const std::string& task_of_entry(const Value& entry) { return entry["resource"]["labels"]["task_name"].text(); }

// Remembering hashes rather than IDs keeps the memory small. A collision within one job is very unlikely.
std::size_t hash_of_entry(const Value& entry) {
  const auto key = join({entry["timestamp"].text(), entry["insertId"].text(), task_of_entry(entry)}, " ");
  return std::hash<std::string>()(key);
}

class EntryReader : public LogReader {
 public:
  EntryReader(Context& context, std::string project, JobStatus job, std::optional<Time> since)
      : context_(context),
        url_(google_endpoint("logging", "https://logging.googleapis.com") + "/v2/entries:list"),
        project_(std::move(project)),
        job_(std::move(job)),
        since_(since) {}

  void read(LogSink& sink, bool last) override {
    auto start = since_;
    if (newest_) start = *newest_ - kOverlap;
    const bool reads_everything = !newest_;
    read_from(start, sink);

    const bool is_complete = reads_everything && ended_long_ago();
    if (last && !is_complete) read_until_quiet(sink);
  }

 private:
  [[nodiscard]] bool ended_long_ago() const {
    return job_.end_time && context_.clock.now() > *job_.end_time + kMaxDelay;
  }

  void read_until_quiet(LogSink& sink) {
    const Deadline deadline(context_.clock, kMaxDelay);
    while (true) {
      sink.flush();
      context_.clock.sleep(kQuietTime);
      const auto new_entries = read_from(since_, sink);
      if (new_entries == 0 || deadline.passed()) return;
    }
  }

  // Returns how many entries were new.
  std::size_t read_from(std::optional<Time> start, LogSink& sink) {
    const auto seen_before = seen_.size();
    auto query = query_from(start);
    PageGuard pages("the logs");
    while (true) {
      const auto page = fetch_page(query);
      for (const auto& entry : page["entries"].items()) deliver_if_new(entry, sink);

      const auto token = pages.next(page["nextPageToken"].text());
      if (token.empty()) return seen_.size() - seen_before;
      query.set("pageToken", token);
    }
  }

  // https://cloud.google.com/logging/docs/reference/v2/rest/v2/entries/list
  [[nodiscard]] Value query_from(std::optional<Time> start) const {
    auto filter = fmt::format(R"(resource.type="ml_job" AND resource.labels.job_id="{}")", job_.instance);
    if (start) filter += fmt::format(R"( AND timestamp>="{}")", format_time(*start));
    return Map{{"resourceNames", Strings{"projects/" + project_}},
               {"orderBy", "timestamp asc"},
               {"pageSize", kEntriesPerPage},
               {"filter", filter}};
  }

  Value fetch_page(const Value& query) {
    const auto body = to_json(query);
    const Request request{
        .method = "POST", .url = url_, .headers = {{"content-type", "application/json"}}, .body = body};
    const auto response = context_.http.send(request, &context_.logins.google());
    if (!response.ok()) {
      throw google_error(response, "cannot read the logs", "this requires the Logs Viewer role (roles/logging.viewer)");
    }
    return response.json();
  }

  void deliver_if_new(const Value& entry, LogSink& sink) {
    const auto hash = hash_of_entry(entry);
    if (seen_.contains(hash)) return;
    seen_.insert(hash);

    const auto time = parse_time(entry["timestamp"].text());
    newest_ = std::max(newest_, time);

    auto text = text_of_entry(entry);
    if (text.ends_with('\n')) text.pop_back();
    const auto replica = replica_of_task(job_, task_of_entry(entry));
    for (const auto& line : split(text, "\n")) sink.write({.replica = replica, .time = time, .text = line});
  }

  Context& context_;
  std::string url_;
  std::string project_;
  JobStatus job_;
  std::optional<Time> since_;
  // The time of the newest entry so far.
  std::optional<Time> newest_;
  std::unordered_set<std::size_t> seen_;
};

}  // namespace

std::unique_ptr<LogReader> read_logs(Context& context, const std::string& project, const JobStatus& job,
                                     const LogQuery& query) {
  return filter_logs(std::make_unique<EntryReader>(context, project, job, query.since), query);
}

}  // namespace train::vertex
