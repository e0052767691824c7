#include "cli/completion.hpp"

#include <fmt/format.h>

#include "backends/registry.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/help/shell_scripts.hpp"
#include "cli/parser.hpp"
#include "core/base/unicode.hpp"

namespace train::cli {
namespace {

const Strings& shell_names() {
  static const Strings kNames{"bash", "zsh", "fish"};
  return kNames;
}

// The flag that a word such as -n, --gpu or --gpu=t4 names, or null.
const Flag* flag_in(const std::string& word) {
  const auto& table = grammar().flags();
  if (word.starts_with("--")) return table.find(cut(word.substr(2), "=").first).flag;
  return word.size() == 2 && word[0] == '-' ? table.find_short(word[1]) : nullptr;
}

Strings values_of(const Flag& flag) {
  if (flag.name == kTarget.name) return Targets(grammar().flags()).names();
  if (flag.name == kBackend.name) return backend_names();
  if (flag.name == kFormat.name) return {"table", "json", "yaml"};
  return flag.choices;
}

Strings flag_names(const Route* route, bool negated) {
  Strings names;
  for (const auto* flag : grammar().flags().all()) {
    const bool is_offered = route ? route->command->takes(*flag) : flag->group == kOutputGroup;
    if (!is_offered) continue;
    const bool is_toggle = flag->shape == Setting::Shape::toggle;
    names.push_back(fmt::format("--{}{}", negated && is_toggle ? "no-" : "", flag->name));
  }
  return names;
}

// Asks the service that the words so far lead to.
Strings job_names(const FlagValues& typed_flags, Invocation& invocation) {
  invocation.command_line = typed_flags;
  invocation.set_destination(choose_destination(typed_flags, invocation.flag_table));
  Strings names;
  for (const auto& job : open_session(invocation).service().list()) names.push_back(job.name);
  return names;
}

Strings operand_values(const CommandLine& line, Invocation& invocation) {
  const auto& operands = line.route->command->operands;
  if (line.operands.size() >= operands.size()) return {};

  const auto& operand = operands[line.operands.size()];
  if (operand.kind == Operand::Kind::job) return job_names(line.flags, invocation);
  if (operand.kind == Operand::Kind::target) return Targets(grammar().flags()).names();
  return operand.choices;
}

// What may follow the words `before`, of the kind that `current` has begun. None lets the shell offer files.
Strings candidates(const Strings& before, const std::string& current, Invocation& invocation) {
  if (contains(before, "--")) return {};

  const auto* previous = before.empty() || contains(before.back(), "=") ? nullptr : flag_in(before.back());
  if (previous && previous->needs_value()) return values_of(*previous);

  if (const auto* assigned = contains(current, "=") ? flag_in(current) : nullptr) {
    Strings words;
    for (const auto& value : values_of(*assigned)) words.push_back(assigned->spelling() + "=" + value);
    return words;
  }

  const auto line = parse_command_line(before);
  if (current.starts_with('-')) return flag_names(line.route, current.starts_with("--no-"));
  if (line.route) return operand_values(line, invocation);

  Strings words;
  for (const auto& word : grammar().words_after(line.command_words)) {
    words.push_back(word);
    if (!former_name_of(word).empty()) words.emplace_back(former_name_of(word));
  }
  return words;
}

void run_completion(Invocation& invocation) {
  const auto shell = parse_choice(invocation.operands[0], shell_names());
  if (!invocation.program_args) {
    invocation.terminal.print(completion_script(shell));
    return;
  }

  // The scripts call back with the words so far. The last is the one being completed.
  auto before = *invocation.program_args;
  if (before.empty()) before.emplace_back();
  const auto current = before.back();
  before.pop_back();
  for (const auto& word : candidates(before, current, invocation)) {
    if (word.starts_with(current) && !has_control(word)) invocation.terminal.print(word + "\n");
  }
}

constexpr std::string_view kCompletionExamples = R"(
# For this shell; the packages install all three
source <(train completion bash))";

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the completion script for bash, zsh or fish",
          .examples = kCompletionExamples,
          .operands = {{.name = "SHELL", .choices = shell_names()}},
          .trailing_words = "WORDS",
          .prints_records = false,
          .uses_target = false,
          .run = run_completion};
}

}  // namespace train::cli
