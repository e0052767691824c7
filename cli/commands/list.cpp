#include <algorithm>
#include "cli/commands/common/command.hpp"

#include "cli/output/filter.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/commands/common/connection.hpp"

namespace train::cli {
namespace {

void run_list(Call& call) {
  const auto format = job_format(call, call.dialect == Dialect::vertex ? "yaml" : "table");
  const auto filter = call.parsed(kFilter, [](const std::string& text) { return parse_filter(text, job_fields()); });
  const auto limit = call.get(kLimit) == "unlimited" ? std::nullopt : call.parsed(kLimit, parse_count);
  const bool reversed = call.get(kSortBy).starts_with('~');
  const auto sort_field = call.parsed(kSortBy, [&](const std::string& text) {
    check_field(text.substr(reversed ? 1 : 0), job_fields());
    return text.substr(reversed ? 1 : 0);
  });

  Session session(call);
  auto jobs = session.service().list();
  std::ranges::sort(jobs, [](const JobStatus& a, const JobStatus& b) {
    return std::tie(b.create_time, a.name) < std::tie(a.create_time, b.name);
  });
  List records;
  for (const auto& job : jobs) {
    auto record = status_record(job, call.backend);
    if (!filter || (*filter)(record)) records.push_back(std::move(record));
  }
  if (sort_field) {
    std::ranges::stable_sort(records, [&](const Value& a, const Value& b) {
      return text_at(reversed ? b : a, *sort_field) < text_at(reversed ? a : b, *sort_field);
    });
  }
  if (limit && *limit < std::ssize(records)) records.resize(*limit);
  if (records.empty() && format.kind() == Format::Kind::table) {
    call.terminal.note("no jobs");
    return;
  }
  const auto* columns =
      call.dialect == Dialect::ai_platform ? "jobId status createTime" : "name state createTime reason";
  call.terminal.print(format.print(std::move(records), split(columns, " ")));
}

}  // namespace

Command list_command() {
  return {"list", "", "List jobs, newest first", R"(
# The names of one team's running jobs
train list --filter 'state=RUNNING labels.team=vision' --format 'value(name)')", {Group::where, Group::listing, Group::backend}, {}, run_list};
}

}  // namespace train::cli
