#pragma once

#include <optional>
#include <string>

#include "cli/commands/common/invocation.hpp"
#include "core/submit/session.hpp"

// What becomes of a job when the command that waits for it ends first.
namespace train::cli {

// The exception that is being handled, as an Error.
[[nodiscard]] Error current_error();

struct LeftJob {
  // What the command knows of the job.
  enum class Stage : std::uint8_t {
    // It has a name, and the service has not said whether there is such a job.
    named,
    // A request to create it got no clear answer.
    sent,
    seen,
  };

  std::string name;
  // A job of that name with another digest is someone else's. Nothing: any job of that name is meant.
  std::optional<std::string> digest;
  Stage stage = Stage::seen;
};

// Cancels the job, or else says that it is still running. Returns `cause` with a hint that tells which.
[[nodiscard]] Error leave_job(const Invocation& invocation, Session& session, const LeftJob& job, bool cancels,
                              const Error& cause);

}  // namespace train::cli
