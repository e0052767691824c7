#pragma once

#include <string>

#include "cli/flags/flag_value.hpp"
#include "core/os/reach.hpp"

// Which flags a project's .train.yaml may set. It arrives with a cloned repository, so its author may be a stranger.
// Where its paths may lead is for core/os/reach.hpp to say.
namespace train::cli {

// Each throws for a flag that only the user may set, and for any of the value's local `paths` that leads out of the
// project. A job runs only when the user names it, so it may also say what runs, and must not hide the output.
void check_project_target_value(const FlagValue& value, const Strings& paths);
void check_project_job_value(const FlagValue& value, const Strings& paths);

// A value of a project's target that would work against the user is left out rather than refused, so that the file
// stays usable. Returns why, or "" to keep it. `users_flags` are those of the user's own target of that name.
std::string reason_to_leave_out(const FlagValue& value, const std::string& target, const FlagValues& users_flags);

// "from backend A to B" if `value` would send the jobs of a target with `users_flags` somewhere else. Otherwise "".
std::string describe_move(const FlagValue& value, const FlagValues& users_flags);

// Throws if `map` turns `location` into a path outside the project, by a rule that a project's file put in `flags`.
// The same for `links_below` that path, for a command that would follow them.
void check_mapped_location(const FlagValues& flags, const StringMap& map, const std::string& location,
                           std::optional<Reach::Links> links_below = {});

// For a job that runs on this machine, where a --save-dir of a project's could send any of the user's folders away.
void check_saved_folders_are_inside(const FlagValues& flags);

// Whether the flag chooses a cluster and a login among those that the user has.
bool chooses_cluster(const Flag& flag);
// Whether the flag can make other code run, although it does not name the program.
bool can_change_program(const Flag& flag);

}  // namespace train::cli
