#include "cli/commands/common/command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/help/help_page.hpp"
#include "cli/help/manual.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/program.hpp"

namespace train::cli {
namespace {

void check_call(const Command& command, const Call& call) {
  for (const auto& use : call.uses) {
    if (use.setting->name == "flatten") throw usage_error("--flatten is not supported", "use --format json");
    if (!command.takes(*find_flag(use.setting->name))) {
      throw usage_error(fmt::format("`train {}` does not take --{}", command.name, use.setting->name),
                        fmt::format("see `train {} --help`", command.name));
    }
  }
  const bool takes_args = contains(command.operands, "[-- ");
  if (call.program_args && !takes_args)
    throw usage_error(fmt::format("`train {}` takes nothing after --", command.name));
  auto names = split(command.operands.substr(0, command.operands.find(" [--")), " ");
  std::erase(names, "");
  const auto given = call.operands.size();
  if (given < names.size() && !names[given].starts_with('[')) {
    throw usage_error(fmt::format("{} is missing", names[given]),
                      fmt::format("usage: train {} {}", command.name, command.operands));
  }
  if (given <= names.size()) return;
  const auto& stray = call.operands[names.size()];
  const bool is_mode = call.find(kDryRun) && contains(kDryRun.choices, stray);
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
    all.push_back(completion_command());
    return all;
  }();
  return kAll;
}

void run(const Strings& argv, Terminal& terminal) {
  auto [words, uses, program_args] = parse_arguments(argv);
  Call call{.terminal = terminal, .uses = std::move(uses), .program_args = std::move(program_args)};
  const auto take_first = [](Strings& list, std::string_view word) {
    const bool found = !list.empty() && list[0] == word;
    if (found) list.erase(list.begin());
    return found;
  };
  if (call.is_on(kVersion) || take_first(words, "version")) {
    terminal.print(fmt::format("train {}\n", version()));
    return;
  }
  const bool wants_help = take_first(words, "help") || call.is_on(kHelp);
  const auto [route, next_words] = take_route(words);
  if (wants_help) {
    const auto form = call.get(kFormat);
    terminal.print(route                ? help_for(*route->command)
                   : form == "man"      ? man_page()
                   : form == "markdown" ? markdown_reference()
                                        : overview());
    return;
  }
  if (!route) {
    throw usage_error(fmt::format("`{}` needs a command", trim("train " + join(words, " "))),
                      "choose from " + join(next_words, ", ") + "; --help explains them");
  }
  const auto& command = *route->command;
  call.dialect = route->dialect;
  call.operands = std::move(words);
  check_call(command, call);
  for (auto& use : call.uses) expand_home(use);
  set_verbosity(call);
  if (command.takes(*find_flag(kTarget.name)) && !command.name.starts_with("target") &&
      call.dialect != Dialect::local_train) {
    call.choose_target();
    set_verbosity(call);
  }
  command.run(call);
}

}  // namespace train::cli
