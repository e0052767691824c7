#pragma once

#include <functional>

#include "core/backend/job.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"
#include "core/base/clock.hpp"

// For services that know only whole jobs, and nothing of replicas or repeats.
namespace train {

// What train must know of a job later, as one line for a free-text field. Jobs store it, so it starts with a version.
std::string encode_metadata(const Job& job, StringMap more = {});
// Nothing for a job that is not train's.
std::optional<JobStatus> status_from_metadata(std::string_view marks);
std::string metadata_value(std::string_view marks, const std::string& key);

// Gives the replicas the states that follow from the job's.
void settle_replicas(JobStatus& status);
// The launcher ends a failed replica's log with "train: ", these words and the code.
constexpr std::string_view kExitReport = "exited with code";
// Finds the replicas that failed by those lines, and makes them the job's reason. Unreadable logs change nothing.
void blame_by_logs(JobStatus& status, const std::function<std::unique_ptr<LogReader>()>& open_logs);

// A service that gives every create a new job, whatever its name.
struct CreateCallbacks {
  // Creates the job, and returns its instance. Must not retry by itself.
  std::function<std::string()> send;
  // Our jobs of the name in question, oldest first. The oldest holds the name.
  std::function<std::vector<JobStatus>()> find;
  std::function<void(const JobStatus&)> discard;
};
// Looks for the job before any retry, and gives way to an earlier one. Nothing if that holds the name.
std::optional<JobStatus> create_once(const CreateCallbacks& service, Clock& clock);

}  // namespace train
