#include "cli/commands/common/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/gcloud_output.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/backend/record.hpp"
#include "core/spec/names.hpp"

namespace train::cli {
namespace {

bool chooses_by_filter(const Invocation& invocation) {
  return invocation.command_line.has(kFilter) || invocation.command_line.is_on(kMine);
}

void sort_newest_first(std::vector<JobStatus>& jobs) {
  std::ranges::sort(jobs, [](const JobStatus& a, const JobStatus& b) {
    if (a.create_time != b.create_time) return a.create_time > b.create_time;
    return a.name < b.name;
  });
}

}  // namespace

const Flag kFilter = text_flag(kListingGroup, "filter", "EXPRESSION",
                               "Only jobs that match, such as 'state=RUNNING AND labels.team=vision'");
const Flag kMine = toggle_flag(kListingGroup, "mine", "Only jobs that you submitted");

Operand job_names_operand() { return {.name = "NAME", .kind = Operand::Kind::job, .optional = true, .repeats = true}; }

Strings listed_job_fields(const Invocation& invocation) {
  auto fields = job_record_fields(invocation);
  for (const auto* only_in_status : {"git", "rerunOf", "spec"}) std::erase(fields, only_in_status);
  return fields;
}

JobFilter::JobFilter(Invocation& invocation, const FlagValues& flags, const Strings& fields) : invocation_(invocation) {
  const auto now = invocation.context().clock.now();
  expression_ = flags.parsed(kFilter, [&](const std::string& text) { return parse_filter(text, fields, now); });
  if (flags.is_on(kMine)) submitter_ = current_submitter();
}

std::vector<JobStatus> JobFilter::list(JobService& service) const {
  auto jobs = service.list();
  std::erase_if(jobs, [&](const JobStatus& job) {
    if (submitter_ && recorded_submitter(job.record) != *submitter_) return true;
    return expression_ && !(*expression_)(job_record(invocation_, job));
  });
  sort_newest_first(jobs);
  return jobs;
}

bool names_one_job(const Invocation& invocation) {
  const auto& flags = invocation.command_line;
  const bool has_names = !invocation.operands.empty();
  if (has_names && chooses_by_filter(invocation)) {
    throw usage_error("jobs are chosen either by their names, or by --filter and --mine", "give only one of the two");
  }
  if (!has_names && !chooses_by_filter(invocation)) {
    throw usage_error("NAME is missing", "name one or more jobs, or choose them with --filter or --mine");
  }
  if (flags.has(kFilter) && trim(flags.get(kFilter)).empty()) {
    throw usage_error("--filter is empty, and so would choose every job", "is a shell variable unset?");
  }
  return invocation.operands.size() == 1;
}

Strings named_jobs(const Invocation& invocation) {
  Strings names;
  for (const auto& name : invocation.operands) {
    check_job_name(name);
    add_once(names, name);
  }
  return names;
}

std::vector<JobStatus> matching_jobs(Invocation& invocation, Session& session) {
  if (!chooses_by_filter(invocation)) return {};
  // A cluster's listing has no replicas, so NOT replicas.node=a would match every job.
  auto fields = listed_job_fields(invocation);
  std::erase(fields, "replicas");
  return JobFilter(invocation, invocation.command_line, fields).list(session.service());
}

BulkAction::BulkAction(Invocation& invocation, Session& session, std::string_view verb)
    : invocation_(invocation), session_(session), verb_(verb) {}

std::vector<JobStatus> BulkAction::run(const std::function<void(const JobStatus&)>& action) {
  auto names = named_jobs(invocation_);
  std::set<std::string> matching_instances;
  for (const auto& job : matching_jobs(invocation_, session_)) {
    names.push_back(job.name);
    matching_instances.insert(job.instance);
  }
  if (names.empty()) invocation_.terminal.note("no job matches");

  std::vector<JobStatus> done;
  for (const auto& name : names) {
    try {
      // A job that matched may have gone or been replaced since, which is no failure.
      auto job =
          chooses_by_filter(invocation_) ? session_.service().status(name) : find_job(invocation_, session_, name);
      if (!job || (chooses_by_filter(invocation_) && !matching_instances.contains(job->instance))) continue;
      action(*job);
      done.push_back(std::move(*job));
    } catch (const Error& error) {
      // Any other error would be the same for the next job.
      if (error.kind() != ErrorKind::rejected) throw;
      invocation_.terminal.warn(error.hint().empty() ? error.what()
                                                     : fmt::format("{}\n{}", error.what(), error.hint()));
      failed_names_.push_back(name);
    }
  }
  return done;
}

void BulkAction::require_success() const {
  if (failed_names_.empty()) return;
  throw Error(ErrorKind::rejected, fmt::format("could not {} {}", verb_, join_first(failed_names_)));
}

void print_jobs(const Invocation& invocation, const std::vector<JobStatus>& jobs, const Format& format) {
  if (invocation.terminal.has_no_stdout() || format.kind() == Format::Kind::none) return;
  List records;
  for (const auto& job : jobs) records.push_back(job_record(invocation, job));
  invocation.terminal.print(format.print(std::move(records), invocation.dialect.list_columns));
}

}  // namespace train::cli
