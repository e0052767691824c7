#include "core/steering/heartbeat.hpp"

#include "core/document/json.hpp"
#include "core/os/environment.hpp"
#include "core/os/process.hpp"

namespace train {
namespace {

// With room for a slow request, and for clocks that differ.
constexpr Seconds kSilenceOfTheDead{60};

std::string heartbeat_key(SteererKind kind) {
  return kind == SteererKind::background ? "steerer-background" : "steerer";
}

}  // namespace

void write_heartbeat(SearchNotes& notes, SteererKind kind, pid_t process, Time now, const std::string& error) {
  notes.replace(heartbeat_key(kind),
                to_json(Map{{"host", host_name()}, {"pid", process}, {"time", format_time(now)}, {"error", error}}));
}

Steering read_heartbeat(SearchNotes& notes, SteererKind kind, Time now) {
  const auto note = parse_json(notes.read(heartbeat_key(kind)).value_or("")).value_or(Value());
  const auto time = parse_time(note["time"].text());
  const bool is_known_dead =
      note["host"].text() == host_name() && !is_running(static_cast<pid_t>(note["pid"].integer()));
  const bool is_recent = time && now - *time < kSilenceOfTheDead;
  return {.is_alive = is_recent && !is_known_dead && note["error"].empty(), .last_error = note["error"].text()};
}

Steering read_heartbeats(SearchNotes& notes, Time now) {
  auto steering = read_heartbeat(notes, SteererKind::background, now);
  steering.is_alive = steering.is_alive || read_heartbeat(notes, SteererKind::waiting_command, now).is_alive;
  return steering;
}

}  // namespace train
