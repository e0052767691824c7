#include "core/base/error.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

namespace train {

Error::Error(ErrorKind kind, const std::string& message, std::string hint)
    : std::runtime_error(message), kind_(kind), hint_(std::move(hint)) {}

Error Error::at(std::string_view location) const { return {kind_, std::string(location) + ": " + what(), hint_}; }

Error usage_error(const std::string& message, std::string hint) { return {ErrorKind::usage, message, std::move(hint)}; }

Error errno_error(std::string_view action, ErrorKind kind) {
  const auto cause = std::generic_category().message(errno);
  return {kind, std::string(action) + ": " + cause};
}

}  // namespace train
