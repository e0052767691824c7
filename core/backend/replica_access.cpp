#include "core/backend/replica_access.hpp"

#include <fmt/format.h>

namespace train {
namespace {

std::string describe_missing_command(const Replica& replica, const Strings& words) {
  if (words.empty()) return fmt::format("there is no shell in {}", replica.name());
  return fmt::format("{}: command not found in {}", words.front(), replica.name());
}

std::string missing_command_hint(const Strings& words) {
  if (words.empty()) return "name one of its image's programs after --";
  const bool is_command_line = words.size() == 1 && contains(words.front(), " ");
  return is_command_line ? "a whole command line needs a shell: -- sh -c " + shell_quote(words.front()) : "";
}

}  // namespace

CommandNotFound::CommandNotFound(const Replica& replica, const Strings& words)
    : Error(ErrorKind::usage, describe_missing_command(replica, words), missing_command_hint(words)) {}

std::string describe_unreadable_variables(const Replica& replica) {
  return fmt::format(
      "cannot read the variables of the program in {}, so those such as RANK may be missing\n"
      "a program that calls setproctitle erases them, unless it is submitted with --env SPT_NOENV=1",
      replica.name());
}

NothingListens::NothingListens(const Replica& replica, int port)
    : Error(ErrorKind::unavailable, fmt::format("nothing listens on port {} of {} yet", port, replica.name())) {}

}  // namespace train
