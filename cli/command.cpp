#include "cli/command.hpp"

#include <fmt/format.h>

#include "cli/help.hpp"
#include "cli/options.hpp"

namespace train::cli {
namespace {

// The words that start a command.
struct Route {
  Strings words;
  const Command* command;
  Dialect dialect = Dialect::own;
};

std::vector<Route> routes() {
  std::vector<Route> all;
  for (const auto& command : commands()) all.push_back({split(command.name, " "), &command});
  const auto alias = [&](const std::string& words, std::string_view name, Dialect dialect) {
    all.push_back({split(words, " "), &*std::ranges::find(commands(), name, &Command::name), dialect});
  };
  const StringMap verbs{{"describe", "status"}, {"list", "list"}, {"stream-logs", "logs"}, {"cancel", "cancel"}};
  for (const std::string group : {"ai-platform", "ml-engine"}) {
    alias(group + " jobs submit training", "submit", Dialect::ai_platform);
    alias(group + " local train", "submit", Dialect::local_train);
    for (const auto& [verb, name] : verbs) alias(fmt::format("{} jobs {}", group, verb), name, Dialect::ai_platform);
  }
  alias("ai custom-jobs create", "submit", Dialect::vertex);
  for (const auto& [verb, name] : verbs) alias("ai custom-jobs " + verb, name, Dialect::vertex);
  return all;
}

// Takes the command's words from `words`. Nothing if they only begin one and `may_be_partial`.
std::optional<Route> take_route(Strings& words, bool may_be_partial) {
  auto candidates = routes();
  for (std::size_t depth = 0;; ++depth) {
    Strings next;
    for (const auto& route : candidates) {
      if (route.words.size() == depth) {
        words.erase(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(depth));
        return route;
      }
      if (!contains(next, route.words[depth])) next.push_back(route.words[depth]);
    }
    if (depth == words.size()) {
      if (may_be_partial) return std::nullopt;
      throw usage_error(fmt::format("`{}` needs a command", trim("train " + join(words, " "))),
                        "choose from " + join(next, ", ") + "; --help explains them");
    }
    if (!contains(next, words[depth]))
      throw usage_error(fmt::format("unknown command '{}'", words[depth]), suggest(words[depth], next));
    std::erase_if(candidates, [&](const Route& route) { return route.words[depth] != words[depth]; });
  }
}

void check_call(const Command& command, const Call& call) {
  for (const auto& use : call.uses) {
    if (use.setting->name == "flatten") throw usage_error("--flatten is not supported", "use --format json");
    if (!command.takes(*find_flag(use.setting->name))) {
      throw usage_error(fmt::format("`train {}` does not take --{}", command.name, use.setting->name),
                        fmt::format("see `train {} --help`", command.name));
    }
  }
  const bool takes_args = contains(command.operands, "ARGS");
  if (call.program_args && !takes_args)
    throw usage_error(fmt::format("`train {}` takes nothing after --", command.name));
  auto names = split(command.operands.substr(0, command.operands.find(" [--")), " ");
  std::erase(names, "");
  const auto given = call.operands.size();
  if (given < names.size() && !names[given].starts_with('[')) {
    throw usage_error(fmt::format("{} is missing", names[given]),
                      fmt::format("usage: train {} {}", command.name, command.operands));
  }
  if (given <= names.size() || contains(command.operands, "...")) return;
  const auto& stray = call.operands[names.size()];
  const bool is_mode = call.find(kDryRun) && contains(split(kDryRun.choices, "|"), stray);
  throw usage_error(fmt::format("unexpected word '{}'", stray),
                    is_mode      ? "write --dry-run=" + stray
                    : takes_args ? "arguments for your program go after --, and a value with spaces needs quotes"
                                 : fmt::format("usage: train {} {}", command.name, command.operands));
}

void set_verbosity(const Call& call) {
  using enum Terminal::Level;
  const auto name = call.get(kVerbosity, call.is_on(kLogHttp)            ? "debug"
                                         : call.is_on(kUserOutput, true) ? "info"
                                                                         : "error");
  call.terminal.set_level(name == "debug" ? debug : name == "info" ? info : name == "warning" ? warning : error);
}

}  // namespace

bool Command::takes(const Flag& flag) const {
  const bool connects = std::ranges::count(groups, Group::backend) > 0;
  return (connects && flag.group == Group::login) || flag.group == Group::output || flag.group == Group::gcloud ||
         flag.setting.name == kFlagsFile.name || std::ranges::count(groups, flag.group) > 0 ||
         contains(extra_flags, flag.setting.name);
}

std::vector<Group> job_groups() {
  using enum Group;
  return {where,      program, code,        size,   data,       environment, policy,
          submitting, waiting, ai_platform, vertex, google_job, local_train, backend};
}

const std::vector<Command>& commands() {
  static const auto kAll = [] {
    std::vector all{submit_command(), status_command(), list_command(), logs_command(), wait_command(),
                    cancel_command(), delete_command(), cp_command(),   ls_command()};
    for (auto& command : target_commands()) all.push_back(std::move(command));
    all.push_back(doctor_command());
    return all;
  }();
  return kAll;
}

void run(const Strings& argv, Terminal& terminal) {
  auto [words, uses, program_args] = parse_arguments(argv);
  Call call{.terminal = terminal, .uses = std::move(uses), .program_args = std::move(program_args)};
  const auto drop_first = [](Strings& list, const Strings& any) {
    const bool found = !list.empty() && contains(any, list[0]);
    if (found) list.erase(list.begin());
    return found;
  };
  if (call.is_on(kVersion) || drop_first(words, {"version"})) {
    terminal.print(fmt::format("train {}\n", version()));
    return;
  }
  const bool wants_help = drop_first(words, {"help"}) || call.is_on(kHelp);
  drop_first(words, Strings{"alpha", "beta"});
  const auto route = take_route(words, wants_help);
  if (wants_help) {
    terminal.print(route ? help_for(*route->command) : overview());
    return;
  }
  const auto& command = *route->command;
  call.dialect = route->dialect;
  call.operands = std::move(words);
  check_call(command, call);
  set_verbosity(call);
  if (command.takes(*find_flag(kTarget.name)) && !command.name.starts_with("target") &&
      call.dialect != Dialect::local_train) {
    call.choose_target();
    set_verbosity(call);
  }
  command.run(call);
}

}  // namespace train::cli
