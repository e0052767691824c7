#include "unit/simulation/story.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace train::simulation {
namespace {

// Lines come in bursts. Some container runtimes give all the lines of a burst the same time.
void write_lines(ReplicaStory& replica, Dice& dice) {
  std::vector<Milliseconds> times;
  for (int bursts = dice.between(0, 6); bursts > 0; --bursts) {
    const auto time = replica.start + dice.up_to(replica.end - replica.start);
    times.insert(times.end(), dice.between(1, 4), time);
  }
  // As a traceback or a final score is.
  if (dice.chance(50)) times.push_back(replica.end);
  std::ranges::sort(times);

  for (const auto time : times) {
    replica.lines.push_back({.time = time, .text = fmt::format("<{} #{}>", replica.name, replica.lines.size())});
  }
}

// The kubelet looks at the size of each log every ten seconds.
void rotate_log(ReplicaStory& replica, Dice& dice) {
  constexpr Seconds kMonitorInterval{10};
  const auto first_look =
      replica.start + dice.up_to(std::min<Milliseconds>(kMonitorInterval, replica.end - replica.start));
  for (auto look = first_look; look <= replica.end; look += kMonitorInterval) {
    if (dice.chance(50)) replica.rotations.push_back(look);
  }
}

// The Job controller deletes the pods that still run.
void fail_one_replica(Story& story, Dice& dice) {
  auto& culprit = story.replicas[dice.between(0, static_cast<int>(story.replicas.size()) - 1)];
  culprit.exit_code = 7;
  story.failure = culprit.end;

  const auto deletion = culprit.end + Seconds(1) + dice.up_to(Seconds(2));
  for (auto& replica : story.replicas) {
    if (replica.end <= deletion) continue;
    replica.is_deleted = true;
    replica.end = deletion;
    replica.start = std::min(replica.start, deletion);
  }
}

}  // namespace

Story make_story(Dice& dice) {
  Story story;
  const int replicas = dice.between(1, 3);
  for (int rank = 0; rank < replicas; ++rank) {
    const auto start = Milliseconds(1) + dice.up_to(Seconds(2));
    const auto longest_run = dice.one_of({Seconds(0), Seconds(3), Seconds(10), Seconds(10), Seconds(60)});
    story.replicas.push_back({.name = rank == 0 ? "chief-0" : fmt::format("worker-{}", rank - 1),
                              .start = start,
                              .end = start + dice.up_to(longest_run)});
  }
  if (dice.chance(30)) fail_one_replica(story, dice);

  const bool rotates = dice.chance(40);
  for (auto& replica : story.replicas) {
    write_lines(replica, dice);
    // Nothing tells a stream that a last rotation ended from one that the pod's deletion ended.
    if (rotates && !replica.is_deleted) rotate_log(replica, dice);
  }
  story.end = std::ranges::max(story.replicas, {}, &ReplicaStory::end).end + dice.up_to(Seconds(1));
  return story;
}

}  // namespace train::simulation
