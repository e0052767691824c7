#include "cli/grammar.hpp"

#include <algorithm>
#include <iterator>

#include "cli/commands/commands.hpp"
#include "cli/completion.hpp"

namespace train::cli {
namespace {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const auto make : {run_command, submit_command, rerun_command, status_command, list_command, logs_command,
                          metrics_command, trials_command, exec_command, port_forward_command, top_command,
                          wait_command, cancel_command, delete_command, cp_command, ls_command, init_command}) {
    commands.push_back(make());
  }
  std::ranges::move(target_commands(), std::back_inserter(commands));
  commands.push_back(doctor_command());
  commands.push_back(completion_command());
  return commands;
}

}  // namespace

Grammar::Grammar() : commands_(all_commands()) {
  for (const auto& command : commands_) {
    routes_.push_back({.words = split(command.name, " "), .command = &command, .dialect = &native_dialect()});
    flags_.add(command.flags);
  }
  flags_.add(global_flags());

  for (const auto& alias : gcloud_aliases()) {
    const auto command = std::ranges::find(commands_, alias.command, &Command::name);
    routes_.push_back({.words = alias.words, .command = &*command, .dialect = alias.dialect});
  }
}

const Route* Grammar::find_route(const Strings& words) const {
  const auto found = std::ranges::find(routes_, words, &Route::words);
  return found == routes_.end() ? nullptr : &*found;
}

Strings Grammar::words_after(const Strings& words) const {
  Strings next;
  for (const auto& route : routes_) {
    const bool continues =
        route.words.size() > words.size() && std::equal(words.begin(), words.end(), route.words.begin());
    if (continues && !contains(next, route.words[words.size()])) next.push_back(route.words[words.size()]);
  }
  return next;
}

const Grammar& grammar() {
  static const Grammar kGrammar;
  return kGrammar;
}

}  // namespace train::cli
