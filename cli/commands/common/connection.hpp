#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/commands/common/invocation.hpp"
#include "cli/output/format.hpp"
#include "core/submit/session.hpp"

// For commands that talk to a backend.
namespace train::cli {

// --target, --backend, every backend's settings, and the credentials.
const FlagList& connection_flags();

extern const Flag kIgnoreMissing;

// Throws if the invocation names none.
const Backend& chosen_backend(const Invocation& invocation);

// The chosen backend with its settings. `region` overrides --region, unless it is empty.
Session open_session(Invocation& invocation, const std::string& region = {}, const SettingValues& of_file = {});
// The settings that such a session has.
SettingValues session_settings(const Invocation& invocation, const std::string& region,
                               const SettingValues& of_file = {});
// The chosen backend's settings that the flags give, added to `values`.
SettingValues backend_settings(const Invocation& invocation, SettingValues values = {});
// Whether the chosen backend supports it, with those settings.
bool backend_supports(const Invocation& invocation, Feature feature);

// The backend settings that were given, and that the chosen backend does not have.
Strings foreign_flags(const Invocation& invocation);

// Looks the job up. From then on, the session reaches volumes with that job's image.
std::optional<JobStatus> open_job(Session& session, const std::string& name);
// The same, but throws if there is no such job.
JobStatus require_job(const Invocation& invocation, Session& session, const std::string& name);
// The same, but with --ignore-missing it says so and returns nothing.
std::optional<JobStatus> find_job(const Invocation& invocation, Session& session, const std::string& name);

// For hints: a command line that reaches the same service, such as "train logs a --target b". `job_name` may be empty.
std::string command_for(const Invocation& invocation, std::string_view command, const std::string& job_name);

// --format, for a job's fields.
Format job_format(const Invocation& invocation, std::string_view default_format);
void print_job(const Invocation& invocation, const JobStatus& job, const Format& format);

}  // namespace train::cli
