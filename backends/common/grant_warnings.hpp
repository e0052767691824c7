#pragma once

#include <optional>
#include <string>

#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"
#include "core/storage/grantor.hpp"

// What a submit tells the user of a grant that the replicas may be unable to use.
namespace train {

// For how long a job needs a grant.
struct GrantNeed {
  // False if it is needed only at the start.
  bool lasts_while_running = true;
  std::optional<Seconds> max_run_time;
  bool waits_in_queue = false;
};

GrantNeed need_for_job_dir(const JobSpec& spec);
// A replica that starts again copies its data again.
GrantNeed need_for_copy(const JobSpec& spec);

// Warns if access to `location` may end before the need for it does. Returns whether it did.
bool warn_of_expiry(const std::string& location, const GrantExpiry& expiry, const GrantNeed& need, Time now,
                    Reporter& reporter);
// Warns if `url` leads to this machine only from this machine.
void warn_of_loopback(const std::string& location, const std::string& url, Reporter& reporter);

}  // namespace train
