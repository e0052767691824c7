#include "cli/app.hpp"

#include <fmt/format.h>

#include <optional>

#include "backends/registry.hpp"
#include "cli/commands/common/leaving.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/flags/local_paths.hpp"
#include "cli/gcloud/global_flags.hpp"
#include "cli/gcloud/local_run.hpp"
#include "cli/gcloud/local_train.hpp"
#include "cli/help/manual.hpp"
#include "cli/parser.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"
#include "core/submit/follow.hpp"

namespace train::cli {
namespace {

std::string help_text(const CommandLine& line) {
  const bool wants_all = line.flags.is_on(kHelpAll);
  if (line.route) {
    const auto& command = *line.route->command;
    const auto backend = line.flags.parsed(kBackend, [](const std::string& name) { return &find_backend(name); });
    return render_help(line.command_words, wants_all
                                               ? full_help(command)
                                               : short_help(command, *line.route->dialect, backend.value_or(nullptr)));
  }

  const auto& all_flags = grammar().flags().all();
  const auto format = line.flags.get(kFormat);
  if (format == "man") return man_page(grammar().commands(), all_flags);
  if (format == "markdown") return markdown_reference(grammar().commands(), all_flags);
  if (!line.command_words.empty()) return render_help(line.command_words, {});
  return render_help({}, overview_help(wants_all ? all_flags : FlagList()));
}

void check_flags(const Command& command, const CommandLine& line) {
  refuse_unsupported_global_flags(line.flags);
  for (const auto& value : line.flags) {
    if (command.takes(*value.flag)) continue;
    throw usage_error(fmt::format("`train {}` does not take --{}", command.name, value.flag->name),
                      fmt::format("see `train {} --help`", command.name));
  }
}

void check_operands(const Command& command, const CommandLine& line) {
  const auto usage = "usage: train " + command.synopsis();
  const bool takes_trailing_words = !command.trailing_words.empty();
  if (line.trailing_words && !takes_trailing_words) {
    throw usage_error(fmt::format("`train {}` takes nothing after --", command.name));
  }

  const auto& expected = command.operands;
  const auto given = line.operands.size();
  if (given < expected.size() && !expected[given].optional)
    throw usage_error(fmt::format("{} is missing", expected[given].name), usage);
  const bool takes_any_number = !expected.empty() && expected.back().repeats;
  if (given <= expected.size() || takes_any_number) return;

  const auto& surplus = line.operands[expected.size()];
  auto hint =
      takes_trailing_words ? "arguments for your program go after --, and a value with spaces needs quotes" : usage;
  if (command.name == "run")
    hint = "a command, or the arguments for your program, go after --: train run -- python a.py";
  for (const auto& word : line.operands) {
    if (line.flags.has(kDryRun) && contains(kDryRun.choices, word)) hint = "write --dry-run=" + word;
  }
  throw usage_error(fmt::format("unexpected word '{}'", surplus), hint);
}

void warn_of_overridden_targets(const FlagValues& flags, Terminal& terminal) {
  const auto chosen = flags.get(kTarget);
  for (const auto* value : flags.find_all(kTarget)) {
    if (value->text() == chosen) continue;
    terminal.warn(fmt::format("only the last --target counts, so {} is used and {} is not", chosen, value->text()));
  }
}

void run_route(const Route& route, CommandLine line, const System& system, std::optional<Invocation>& started) {
  const auto& command = *route.command;
  const auto& table = grammar().flags();
  check_flags(command, line);
  check_operands(command, line);
  for (auto& value : line.flags) expand_home(value);

  auto& invocation = started.emplace(system, table, *route.dialect, std::move(line.flags));
  warn_of_overridden_targets(invocation.command_line, system.terminal);
  invocation.operands = std::move(line.operands);
  invocation.program_args = std::move(line.trailing_words);
  if (route.dialect->own_flags == kLocalRunGroup) {
    invocation.set_destination(local_run_destination(invocation.command_line, table));
  } else if (route.dialect->runs_in_foreground) {
    invocation.set_destination(local_train_destination(invocation.command_line, table, system.terminal));
  } else if (command.finds_jobs()) {
    invocation.set_destination(choose_destination_to_search(invocation.command_line, table));
  } else if (command.uses_target) {
    invocation.set_destination(choose_destination(invocation.command_line, table));
  }
  command.run(invocation);
}

void run_command_line(const Strings& arguments, const System& system, std::optional<Invocation>& started) {
  auto line = parse_command_line(arguments);
  if (line.flags.is_on(kVersion)) {
    system.terminal.print(fmt::format("train {}\n", version()));
  } else if (line.flags.is_on(kHelp) || line.flags.is_on(kHelpAll)) {
    system.terminal.print(help_text(line));
  } else if (const auto* route = line.route) {
    run_route(*route, std::move(line), system, started);
  } else {
    throw usage_error(
        fmt::format("`{}` needs a command", trim("train " + join(line.command_words, " "))),
        "choose from " + join(grammar().words_after(line.command_words), ", ") + "; --help explains them");
  }
}

int report_failure(const System& system, const Error& error) {
  // Otherwise a pending signal would abort the message too.
  forget_interruption();
  // Neither a signal nor --timeout waits long for the message to be read.
  const auto limit =
      is_signal(error) ? TimeLimit(system.clock, kTimeForLastWords) : TimeLimit::at_least(kTimeForLastWords);
  // A reader that has seen enough, such as `head`, needs no message.
  const bool is_silent = error.kind() == ErrorKind::closed_pipe && error.hint().empty();
  if (!is_silent) system.terminal.report(error);
  return static_cast<int>(error.kind());
}

}  // namespace

int run(const Strings& arguments, const System& system) {
  // Out here, so that its --timeout also covers the error message.
  std::optional<Invocation> invocation;
  try {
    run_command_line(arguments, system, invocation);
    return invocation ? invocation->exit_code : 0;
  } catch (const std::exception&) {
    return report_failure(system, current_error());
  }
}

}  // namespace train::cli
