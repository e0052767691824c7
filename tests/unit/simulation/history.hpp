#pragma once

#include <string>
#include <vector>

#include "core/base/time.hpp"
#include "core/document/value.hpp"
#include "unit/simulation/story.hpp"

namespace train::simulation {

// One write to a Job or a Pod, as a watch reports it.
struct Change {
  Time time;
  // "jobs" or "pods".
  std::string resource;
  std::string name;
  // ADDED, MODIFIED or DELETED.
  std::string type;
  // As JSON. Its resourceVersion is this change's place in the history, counted from 1.
  std::string object;
};

using History = std::vector<Change>;

std::string pod_name(std::size_t rank);

void add_change(History& history, Time time, const char* type, Value object);

// All that the Job controller and the nodes will write, in order, if the story begins at `begin`.
// https://kubernetes.io/docs/concepts/workloads/controllers/job/
void add_story(History& history, const Story& story, Value job, Time begin);

}  // namespace train::simulation
