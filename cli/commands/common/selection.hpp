#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "cli/commands/common/command.hpp"
#include "cli/output/filter.hpp"
#include "cli/output/format.hpp"
#include "core/submit/session.hpp"

// For commands that work on many jobs: `list`, and `wait`, `cancel` and `delete` with several names or a filter.
namespace train::cli {

extern const Flag kFilter;
extern const Flag kMine;

// Any number of jobs' names.
Operand job_names_operand();

// The fields that a listing has.
Strings listed_job_fields(const Invocation& invocation);

// The jobs that --filter and --mine choose, and all of them without either.
class JobFilter {
 public:
  JobFilter(Invocation& invocation, const FlagValues& flags, const Strings& fields);

  // Newest first, and as detailed as JobService::list gives them.
  [[nodiscard]] std::vector<JobStatus> list(JobService& service) const;

 private:
  const Invocation& invocation_;
  std::optional<Filter> expression_;
  std::optional<std::string> submitter_;
};

// Whether the command names exactly one job. Throws if it chooses none, or chooses in two ways.
bool names_one_job(const Invocation& invocation);

// The names that were given, each once.
Strings named_jobs(const Invocation& invocation);
// The jobs that --filter and --mine choose, and none without either. A target's own filter does not count.
std::vector<JobStatus> matching_jobs(Invocation& invocation, Session& session);

// Does `action` to each selected job, and goes on after one that is missing or refused.
class BulkAction {
 public:
  // `verb` completes "could not ... a, b".
  BulkAction(Invocation& invocation, Session& session, std::string_view verb);

  // The jobs for which it succeeded.
  std::vector<JobStatus> run(const std::function<void(const JobStatus&)>& action);
  // Throws if it failed for any.
  void require_success() const;

 private:
  Invocation& invocation_;
  Session& session_;
  std::string_view verb_;
  Strings failed_names_;
};

// As `list` prints them.
void print_jobs(const Invocation& invocation, const std::vector<JobStatus>& jobs, const Format& format);

}  // namespace train::cli
