#include "cli/completion.hpp"

#include <fmt/format.h>

#include "backends/registry.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/help/shell_scripts.hpp"
#include "cli/parser.hpp"
#include "core/base/unicode.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/os/environment.hpp"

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

// The service that the words so far lead to.
Session session_for(const CommandLine& line, Invocation& invocation) {
  invocation.command_line = line.flags;
  invocation.set_destination(choose_destination_to_search(line.flags, invocation.flag_table));
  return open_session(invocation);
}

Strings job_names(const CommandLine& line, Invocation& invocation) {
  auto session = session_for(line, invocation);
  Strings names;
  for (const auto& job : session.service().list()) names.push_back(job.name);
  return names;
}

// Of the job that the words so far name.
Strings replica_names(const CommandLine& line, Invocation& invocation) {
  if (line.operands.empty()) return {};
  auto session = session_for(line, invocation);
  const auto job = session.service().status(line.operands[0]);
  if (!job) return {};

  Strings names;
  for (const auto& replica : job->replicas) names.push_back(replica.replica.name());
  return names;
}

Strings gpu_requests() {
  Strings requests;
  for (const auto& model : gpu_models()) requests.push_back(model + ":1");
  return requests;
}

Strings backend_setting_values(const Flag& flag, const CommandLine& line) {
  SettingValues given;
  for (const auto& value : line.flags) {
    for (const auto& item : value.items) given.put(*value.flag, item);
  }
  return known_values(flag, given);
}

// `before` has the words that precede the flag.
Strings values_of(const Flag& flag, const Strings& before, Invocation& invocation) {
  if (!flag.choices.empty()) return flag.choices;
  if (flag.name == kTarget.name) return Targets(grammar().flags()).names();
  if (flag.name == kBackend.name) return backend_names();
  if (flag.name == kFormat.name) return {"table", "json", "yaml"};
  if (flag.name == "gpu") return gpu_requests();
  if (flag.name == kReplica.name) return replica_names(parse_command_line(before), invocation);
  if (flag.group == kBackendGroup) return backend_setting_values(flag, parse_command_line(before));
  return {};
}

// Null if the command has all its operands.
const Operand* next_operand(const CommandLine& line) {
  const auto& operands = line.route->command->operands;
  if (line.operands.size() < operands.size()) return &operands[line.operands.size()];
  return !operands.empty() && operands.back().repeats ? &operands.back() : nullptr;
}

Strings operand_values(const CommandLine& line, Invocation& invocation) {
  const auto* operand = next_operand(line);
  if (!operand) return {};
  if (operand->kind == Operand::Kind::job) return job_names(line, invocation);
  if (operand->kind == Operand::Kind::target) return Targets(grammar().flags()).names();
  return operand->choices;
}

// The flag whose value is the word after `before`, or null.
const Flag* flag_awaiting_value(const Strings& before) {
  if (before.empty() || contains(before.back(), "=")) return nullptr;
  const auto* flag = flag_in(before.back());
  return flag && flag->needs_value() ? flag : nullptr;
}

// The flag in a word such as --gpu=t4, or null.
const Flag* assigned_flag(const std::string& word) { return contains(word, "=") ? flag_in(word) : nullptr; }

// Free text is a command, its arguments or a variable, any of which can name a file.
bool takes_files(const Flag& flag) { return flag.local_path != Setting::LocalPath::no || flag.is_free_text; }

// Whether the word that `current` has begun can be a file's name.
bool may_be_file(const Strings& before, const std::string& current) {
  if (contains(before, "--")) return true;
  if (const auto* flag = flag_awaiting_value(before)) return takes_files(*flag);
  if (const auto* flag = assigned_flag(current)) return takes_files(*flag);
  if (current.starts_with('-')) return false;

  const auto line = parse_command_line(before);
  if (!line.route) return false;
  const auto* operand = next_operand(line);
  if (!operand) return !line.route->command->trailing_words.empty();
  return operand->kind == Operand::Kind::anything && operand->choices.empty();
}

// What may follow the words `before`, of the kind that `current` has begun.
Strings candidates(const Strings& before, const std::string& current, Invocation& invocation) {
  if (contains(before, "--")) return {};

  if (const auto* flag = flag_awaiting_value(before)) {
    return values_of(*flag, Strings(before.begin(), before.end() - 1), invocation);
  }
  if (const auto* flag = assigned_flag(current)) {
    Strings words;
    for (const auto& value : values_of(*flag, before, invocation)) words.push_back(flag->spelling() + "=" + value);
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

  // A script that an earlier release printed does not ask for this line, and would offer it as a word.
  // It comes first, so that it also holds when the service cannot be reached.
  const bool script_knows_directive = !environment_or("TRAIN_COMPLETION_DIRECTIVES").empty();
  if (script_knows_directive && !may_be_file(before, current)) invocation.terminal.print(":no-files\n");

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
