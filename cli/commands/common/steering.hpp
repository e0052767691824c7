#pragma once

#include <optional>

#include "cli/commands/common/invocation.hpp"
#include "core/steering/search_service.hpp"

// Which process steers a search: the command that waits for it, or else one in the background.
namespace train::cli {

// Of a session from `open_session`.
SearchService& searches_of(Session& session);

// Starts what trials can start now. If the service refuses the first of a search that `is_new`, the search is removed.
void start_first_trials(Session& session, Steerer& steerer, const JobStatus& search, bool is_new);

// What plans the trials of a search that another process submitted, from its record. `session` is then the one to use.
// Nothing, with a warning, if that fails and someone else is steering.
std::optional<TrialPlanner> adopt_search(Invocation& invocation, Session& session, const JobStatus& search);

// Leaves a process behind that steers the search to its end, unless it has ended or there is one.
void steer_in_background(Invocation& invocation, Session& session, const TrialPlanner& planner,
                         const JobStatus& search);

}  // namespace train::cli
