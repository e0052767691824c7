#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace train {

// Each value is the exit code that scripts see.
enum class ErrorKind {
  job_failed = 1,
  usage = 2,
  rejected = 3,
  unavailable = 4,
  job_cancelled = 5,
  bug = 70,
  io = 74,
  timed_out = 124,
  hung_up = 129,
  interrupted = 130,
  closed_pipe = 141,
  terminated = 143,
};

// The message says what is wrong and where; the hint says what to do next.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::string hint = {});

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }
  [[nodiscard]] const std::string& hint() const noexcept { return hint_; }
  // Whether a service refused the request or was unreachable, rather than something going wrong here.
  [[nodiscard]] bool is_from_service() const noexcept {
    return kind_ == ErrorKind::rejected || kind_ == ErrorKind::unavailable;
  }
  // The same error, prefixed with the flag, or the file and line, that caused it.
  [[nodiscard]] Error at(std::string_view location) const;

 private:
  ErrorKind kind_;
  std::string hint_;
};

[[nodiscard]] Error usage_error(const std::string& message, std::string hint = {});

// Describes errno, after an action such as "cannot write /a/b".
[[nodiscard]] Error errno_error(std::string_view action, ErrorKind kind = ErrorKind::io);

}  // namespace train
