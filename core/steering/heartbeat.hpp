#pragma once

#include <sys/types.h>

#include <string>

#include "core/backend/search_notes.hpp"
#include "core/base/clock.hpp"

// How a process that steers a search shows that it is alive. That decides whether another one is started;
// two at once do no harm.
namespace train {

enum class SteererKind : std::uint8_t { waiting_command, background };

constexpr Seconds kHeartbeatInterval{10};

// `error` is what has made the process give up, if it has.
void write_heartbeat(SearchNotes& notes, SteererKind kind, pid_t process, Time now, const std::string& error = {});

struct Steering {
  bool is_alive = false;
  std::string last_error;
};
Steering read_heartbeat(SearchNotes& notes, SteererKind kind, Time now);
// Of either kind.
Steering read_heartbeats(SearchNotes& notes, Time now);

}  // namespace train
