#pragma once

#include <memory>

#include "core/steering/steerer.hpp"

namespace train {

// Follows a search, and reports each trial's end. `steerer` and `sink` may be null. Everything that is passed by
// pointer or reference must outlive the result.
std::unique_ptr<JobWatch> watch_search(std::shared_ptr<Search> search, Session& session, Steerer* steerer,
                                       const LogQuery& query, LogSink* sink);

// If nobody steers a search that has not ended, its status says so.
void note_lack_of_steering(Search& search, JobStatus& status, Time now);

}  // namespace train
