#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/backend/status.hpp"
#include "core/base/clock.hpp"

// For services that create a new job for every request, even if its name is taken.
namespace train {

struct CreateCallbacks {
  // Creates the job, and returns its JobStatus::instance. Must not retry.
  std::function<std::string()> send;
  // train's jobs of the name in question, oldest first. The oldest holds the name.
  std::function<std::vector<JobStatus>()> find;
  // Deletes a job that lost the race for the name.
  std::function<void(const JobStatus&)> discard;
};

// Creates the job without leaving a duplicate, even if a reply is lost or another submit runs at the same time.
// Nothing if the name is held by a job that may not be this call's.
std::optional<JobStatus> create_once(const CreateCallbacks& service, Clock& clock);

}  // namespace train
