#pragma once

#include <exception>
#include <utility>

#include "core/base/error.hpp"

namespace train {

// A parsed setting that only some commands use: its value, or the error that parsing it gave.
// The error is raised on use, so `status` does not fail for want of an SSH key, nor a dry run for want of a server.
template <typename T>
class DeferredSetting {
 public:
  DeferredSetting() = default;
  explicit DeferredSetting(T value) : value_(std::move(value)) {}
  explicit DeferredSetting(std::exception_ptr error) : error_(std::move(error)) {}

  // Throws if the setting is missing or invalid.
  [[nodiscard]] const T& get() const {
    if (error_) std::rethrow_exception(error_);
    return value_;
  }

 private:
  T value_{};
  std::exception_ptr error_;
};

// Calls `parse` now, and keeps its result or its error.
template <typename Parse>
auto defer_error(const Parse& parse) {
  using Result = DeferredSetting<decltype(parse())>;
  try {
    return Result(parse());
  } catch (const Error&) {
    return Result(std::current_exception());
  }
}

}  // namespace train
