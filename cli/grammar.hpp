#pragma once

#include <vector>

#include "cli/commands/common/command.hpp"
#include "cli/flags/flag_table.hpp"
#include "cli/gcloud/dialect.hpp"

namespace train::cli {

// The words that start a command: its own name, or gcloud's.
struct Route {
  Strings words;
  const Command* command = nullptr;
  const Dialect* dialect = nullptr;
};

// Everything that the command line can say.
class Grammar {
 public:
  Grammar();
  Grammar(const Grammar&) = delete;
  Grammar& operator=(const Grammar&) = delete;

  // In the order of the help.
  [[nodiscard]] const std::vector<Command>& commands() const { return commands_; }
  [[nodiscard]] const std::vector<Route>& routes() const { return routes_; }
  [[nodiscard]] const FlagTable& flags() const { return flags_; }

  // Null unless `words` are a whole route.
  [[nodiscard]] const Route* find_route(const Strings& words) const;
  // The words that can continue `words` towards a command.
  [[nodiscard]] Strings words_after(const Strings& words) const;

 private:
  std::vector<Command> commands_;
  std::vector<Route> routes_;
  FlagTable flags_;
};

const Grammar& grammar();

}  // namespace train::cli
