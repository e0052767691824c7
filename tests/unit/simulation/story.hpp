#pragma once

#include <optional>
#include <string>
#include <vector>

#include "unit/simulation/dice.hpp"

// What a job will do whoever watches. Every time is counted from when its pods can start.
namespace train::simulation {

struct WrittenLine {
  Milliseconds time;
  // No other line of the job has this text.
  std::string text;
};

struct ReplicaStory {
  std::string name;
  Milliseconds start;
  Milliseconds end;
  int exit_code = 0;
  // Whether its pod is deleted at `end`, because another replica has failed.
  bool is_deleted = false;
  std::vector<WrittenLine> lines;
  // When the node begins a new log file. It serves only the newest.
  std::vector<Milliseconds> rotations;
};

struct Story {
  std::vector<ReplicaStory> replicas;
  // When the first replica fails, if one does.
  std::optional<Milliseconds> failure;
  // When the Job says that it has ended.
  Milliseconds end;
};

Story make_story(Dice& dice);

}  // namespace train::simulation
