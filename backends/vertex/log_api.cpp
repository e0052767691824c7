#include "backends/vertex/log_api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/auth/google_api.hpp"
#include "core/document/json.hpp"

namespace train::vertex {
namespace {

// A burst of ten and then 48 a minute, which is at most 58 in any minute.
constexpr Milliseconds kRequestSpacing{1250};
constexpr Milliseconds kBurstAllowance = 9 * kRequestSpacing;
constexpr Seconds kPauseAfterQuotaError{10};
constexpr Seconds kMaxQuotaWait{180};
constexpr int kQuotaExceeded = 429;
// A filter has at most 20,000 characters. Without the clause, the other tasks' entries come too.
constexpr std::size_t kMaxTasksInFilter = 300;

// https://cloud.google.com/logging/docs/view/logging-query-language
std::string filter_of(const EntryQuery& query, const std::string& job_id) {
  Strings clauses{R"(resource.type="ml_job")", fmt::format(R"(resource.labels.job_id="{}")", job_id)};
  if (query.from) clauses.push_back(fmt::format(R"(timestamp>="{}")", format_precise_time(*query.from)));
  if (query.until) clauses.push_back(fmt::format(R"(timestamp<="{}")", format_precise_time(*query.until)));

  Strings tasks;
  for (const auto& task : query.tasks) tasks.push_back(fmt::format(R"(resource.labels.task_name="{}")", task));
  if (tasks.size() == 1) {
    clauses.push_back(tasks.front());
  } else if (!tasks.empty() && tasks.size() <= kMaxTasksInFilter) {
    clauses.push_back("(" + join(tasks, " OR ") + ")");
  }
  return join(clauses, " AND ");
}

std::string text_of_entry(const Value& entry) {
  const auto& payload = entry["jsonPayload"];
  if (payload.is_null()) return entry["textPayload"].text();
  return payload.has("message") ? payload["message"].text() : to_json(payload);
}

// https://cloud.google.com/logging/docs/reference/v2/rest/v2/LogEntry
LogEntry read_entry(const Value& entry) {
  const auto& task = entry["resource"]["labels"]["task_name"].text();
  const auto& timestamp = entry["timestamp"].text();
  auto text = text_of_entry(entry);
  if (text.ends_with('\n')) text.pop_back();
  return {.id = std::hash<std::string>()(join({timestamp, entry["insertId"].text(), task}, " ")),
          .task = task,
          .time = parse_time(timestamp),
          .lines = split(text, "\n")};
}

std::string hint_for_status(int status) {
  constexpr int kForbidden = 403;
  if (status == kForbidden) return "this requires the Logs Viewer role (roles/logging.viewer)";
  if (status == kQuotaExceeded) return "Cloud Logging allows a project 60 reads a minute; stop other readers, or retry";
  return "";
}

EntryPage read_entry_page(const Response& response) {
  if (!response.ok()) throw google_error(response, "cannot read the logs", hint_for_status(response.status));

  const auto body = response.json();
  EntryPage page{.next_token = body["nextPageToken"].text()};
  for (const auto& entry : body["entries"].items()) page.entries.push_back(read_entry(entry));
  return page;
}

}  // namespace

LogApi::LogApi(Context& context, std::string project, std::string job_id)
    : context_(context),
      url_(context.logins.google().endpoint("logging", "https://logging.googleapis.com") + "/v2/entries:list"),
      project_(std::move(project)),
      job_id_(std::move(job_id)) {}

EntryPage LogApi::fetch(const EntryQuery& query) {
  const Deadline deadline(context_.clock, kMaxQuotaWait);
  while (true) {
    context_.clock.sleep(time_to_next_turn());
    const auto response = send(query);
    if (response.status != kQuotaExceeded || deadline.passed()) return read_entry_page(response);
    back_off();
  }
}

std::optional<EntryPage> LogApi::try_fetch(const EntryQuery& query) {
  if (time_to_next_turn() > Milliseconds(0)) return std::nullopt;
  const auto response = send(query);
  if (response.status != kQuotaExceeded) return read_entry_page(response);
  back_off();
  return std::nullopt;
}

Response LogApi::send(const EntryQuery& query) {
  Value fields = Map{{"resourceNames", Strings{"projects/" + project_}},
                     {"orderBy", query.newest_first ? "timestamp desc" : "timestamp asc"},
                     {"pageSize", kEntriesPerPage},
                     {"filter", filter_of(query, job_id_)}};
  fields.set_unless_empty("pageToken", query.page_token);
  const auto body = to_json(fields);

  schedule_ = Deadline(context_.clock, schedule_.left() + kRequestSpacing);
  const Request request{.method = "POST", .url = url_, .headers = {{"content-type", "application/json"}}, .body = body};
  return context_.http.send(request, &context_.logins.google());
}

Milliseconds LogApi::time_to_next_turn() const { return std::max(Milliseconds(0), schedule_.left() - kBurstAllowance); }

void LogApi::back_off() {
  schedule_ = Deadline(context_.clock, kBurstAllowance + kPauseAfterQuotaError);
  if (has_reported_quota_) return;
  context_.reporter.note("the project has used up Cloud Logging's 60 reads a minute; waiting for more");
  has_reported_quota_ = true;
}

}  // namespace train::vertex
