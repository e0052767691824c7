#include "backends/common/create_once.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"

namespace train {
namespace {

// The new job's instance. Nothing if a request seemed to fail, but a job of that name has appeared.
std::optional<std::string> send_unless_created(const CreateCallbacks& service, Clock& clock) {
  constexpr int kMaxAttempts = 4;
  for (int attempt = 1;; ++attempt) {
    try {
      return service.send();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable) throw;
      // The request may have got through, and its job may take a moment to be listed.
      clock.sleep(Seconds(attempt));
      if (!service.find().empty()) return std::nullopt;
      if (attempt == kMaxAttempts) throw;
    }
  }
}

// The jobs of this name, as soon as `instance` is among them: a service's list may lag behind.
std::vector<JobStatus> wait_until_listed(const CreateCallbacks& service, const std::string& instance, Clock& clock) {
  constexpr int kMaxPauses = 20;
  constexpr Milliseconds kPause{500};
  for (int pauses = 0; pauses <= kMaxPauses; ++pauses) {
    if (pauses > 0) clock.sleep(kPause);
    auto jobs = service.find();
    if (std::ranges::count(jobs, instance, &JobStatus::instance) > 0) return jobs;
  }
  throw Error(ErrorKind::unavailable, fmt::format("the service created the job {}, but does not list it", instance));
}

}  // namespace

std::optional<JobStatus> create_once(const CreateCallbacks& service, Clock& clock) {
  const auto instance = send_unless_created(service, clock);
  if (!instance) return std::nullopt;

  const auto jobs = wait_until_listed(service, *instance, clock);
  const auto ours = std::ranges::find(jobs, *instance, &JobStatus::instance);
  const bool holds_the_name = ours == jobs.begin();
  if (holds_the_name) return *ours;

  service.discard(*ours);
  return std::nullopt;
}

}  // namespace train
