#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/gcloud_output.hpp"
#include "cli/commands/common/selection.hpp"
#include "cli/commands/common/steering.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/output/field_path.hpp"
#include "core/base/number.hpp"

namespace train::cli {
namespace {

const Flag kLimit = text_flag(kListingGroup, "limit", "N", "At most N jobs");
const Flag kSortBy = text_flag(kListingGroup, "sort-by", "FIELD", "Sort by a field; ~FIELD sorts in descending order");
const Flag kShowTrials = toggle_flag(kListingGroup, "show-trials", "Also list the job of each trial of a search");

// `gcloud ai` has one command for searches, and another for the other jobs.
bool is_listed_in(const Dialect& dialect, const JobStatus& job) {
  if (dialect.resource == ResourceKind::tuning_job) return job.search != nullptr;
  return dialect.resource != ResourceKind::custom_job || !job.search;
}

struct SortOrder {
  std::string field;
  bool descending = false;
};

SortOrder parse_sort_order(const std::string& text, const Strings& known_fields) {
  const bool descending = text.starts_with('~');
  SortOrder order{text.substr(descending ? 1 : 0), descending};
  check_field(order.field, known_fields);
  return order;
}

void sort_records(List& records, const SortOrder& order) {
  const bool has_only_numbers = std::ranges::all_of(records, [&](const Value& record) {
    const auto text = text_at(record, order.field);
    return text.empty() || ordered_number(text);
  });
  const auto is_before = [&](const Value& a, const Value& b) {
    const auto left = text_at(a, order.field);
    const auto right = text_at(b, order.field);
    return has_only_numbers ? ordered_number(left) < ordered_number(right) : left < right;
  };
  std::ranges::stable_sort(
      records, [&](const Value& a, const Value& b) { return order.descending ? is_before(b, a) : is_before(a, b); });
}

// Only the table for people has the submitter.
Strings list_columns(const Invocation& invocation, const Format& format) {
  auto columns = invocation.dialect.list_columns;
  const auto reason = std::ranges::find(columns, "reason");
  if (format.is_plain_table() && reason != columns.end()) columns.insert(reason, "submitter");
  return columns;
}

void run_list(Invocation& invocation) {
  const auto& flags = invocation.flags;
  const bool like_gcloud = prints_like_gcloud(invocation);
  const auto fields = listed_job_fields(invocation);
  const auto format =
      job_format(invocation, like_gcloud ? gcloud_list_format(invocation) : invocation.dialect.list_format);
  const JobFilter filter(invocation, flags, fields);
  const auto limit = flags.get(kLimit) == "unlimited" ? std::nullopt : flags.parsed(kLimit, parse_count);
  const auto order = flags.parsed(kSortBy, [&](const std::string& text) { return parse_sort_order(text, fields); });

  auto session = open_session(invocation);
  if (flags.is_on(kShowTrials)) searches_of(session).list_trials_too();
  List records;
  for (const auto& job : filter.list(session.service())) {
    if (is_listed_in(invocation.dialect, job)) records.push_back(job_record(invocation, job));
  }
  if (order) sort_records(records, *order);
  if (limit && *limit < std::ssize(records)) records.resize(*limit);

  if (records.empty() && format.kind() == Format::Kind::table) {
    invocation.terminal.note(like_gcloud ? "Listed 0 items." : "no jobs");
  } else {
    invocation.terminal.print(format.print(std::move(records), list_columns(invocation, format)));
  }
}

constexpr std::string_view kListExamples = R"(
# The names of one team's running jobs
train list --filter 'state=RUNNING labels.team=vision' --format 'value(name)')";

}  // namespace

Command list_command() {
  return {.name = "list",
          .summary = "List jobs, newest first",
          .examples = kListExamples,
          .flags = concatenate({connection_flags(), {&kFilter, &kMine, &kLimit, &kSortBy, &kShowTrials}}),
          .run = run_list};
}

}  // namespace train::cli
