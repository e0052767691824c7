#pragma once

#include "core/base/clock.hpp"
#include "unit/simulation/reply.hpp"
#include "unit/simulation/story.hpp"

namespace train::simulation {

// What a node sends for one container's log, given the parameters of PodLogOptions. Only the newest file is served.
// When that is rotated, a followed log goes on in the next file or ends, as nodes do either.
// `replica`, `clock` and `dice` must outlive the reply.
// https://kubernetes.io/docs/concepts/cluster-administration/logging/#log-rotation
Reply serve_log(const ReplicaStory& replica, Time story_begin, const StringMap& query, const Clock& clock, Dice& dice);

}  // namespace train::simulation
