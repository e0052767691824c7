#pragma once

#include "cli/commands/common/command.hpp"

namespace train::cli {

// The words that start a command: its own, or gcloud's.
struct Route {
  Strings words;
  const Command* command = nullptr;
  Dialect dialect = Dialect::own;
};

// Takes a command's words from the start of `words`. If they only begin one, gives the words that may follow.
// Throws for a word that leads to none.
std::pair<std::optional<Route>, Strings> take_route(Strings& words);

}  // namespace train::cli
