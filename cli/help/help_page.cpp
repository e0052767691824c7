#include "cli/help/help_page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"

namespace train::cli {
namespace {

constexpr std::size_t kWidth = 100;

// A term, and its text wrapped in a column beside it.
std::string entry(const std::string& term, std::string_view text, std::size_t column) {
  std::string result;
  auto line = "  " + term;
  if (line.size() + 2 > column) result = std::exchange(line, "") + "\n";
  line.resize(column - 1, ' ');
  for (const auto& word : split(text, " ")) {
    if (line.size() + word.size() >= kWidth && line.size() > column)
      result += std::exchange(line, std::string(column - 1, ' ')) + "\n";
    line += " " + word;
  }
  return result + line + "\n";
}

std::string indented(std::string_view lines) { return "  " + replace_all(trim(lines), "\n", "\n  ") + "\n"; }

}  // namespace

std::string_view version() {
  return
#include "version.inc"
      ;
}

std::string synopsis_of(const Setting& setting) {
  auto text = fmt::format("--{}", setting.name);
  if (setting.short_name != '\0') text = fmt::format("-{}, {}", setting.short_name, text);
  if (setting.shape == Setting::Shape::optional_text) return fmt::format("{}[={}]", text, setting.placeholder);
  return setting.shape == Setting::Shape::toggle ? text : fmt::format("{} {}", text, setting.placeholder);
}

std::string description_of(const Flag& flag) {
  const auto& setting = flag.setting;
  std::string text(setting.help);
  if (!setting.choices.empty()) text += ": " + join(setting.choices, ", ");
  if (setting.repeats) text += " (repeats)";
  Strings takers;
  for (const auto* backend : backends()) {
    if (std::ranges::count(backend->info().settings, setting.name, &Setting::name) > 0)
      takers.push_back(backend->info().name);
  }
  return takers.empty() || flag.group != Group::backend ? text : fmt::format("{} [{}]", text, join(takers, ", "));
}

std::string overview() {
  std::string text =
      "train submits a distributed training job, from one command line, wherever you can run it.\n\nCommands:\n";
  for (const auto& command : commands()) text += entry(std::string(command.name), command.summary, 18);
  text += "\nBackends:\n";
  for (const auto* backend : backends()) text += entry(backend->info().name, backend->info().summary, 18);
  return text + R"(
gcloud's own words work too:
  train ai-platform jobs submit training|describe|list|stream-logs|cancel
  train ai-platform local train
  train ai custom-jobs create|describe|list|stream-logs|cancel

Example:
  train submit first --backend local --nodes 3 --script task.py --stream-logs

`train COMMAND --help` shows a command's flags.
)";
}

std::string help_for(const Command& command) {
  auto text = fmt::format("{}.\n\nUsage: {}\n", command.summary,
                          trim(fmt::format("train {} [flags] {}", command.name, command.operands)));
  if (!command.examples.empty()) text += "\nExamples:\n" + indented(command.examples);
  // Commands that take every flag of a job leave the list to `submit`.
  if (command.name != "submit" && command.groups == job_groups())
    return text + "\nIt takes the flags of `train submit`.\n";
  std::map<Group, std::string> groups;
  for (const auto& flag : flags()) {
    if (command.takes(flag) && flag.group != Group::gcloud)
      groups[flag.group] += entry(synopsis_of(flag.setting), description_of(flag), 34);
  }
  for (const auto& [group, entries] : groups) text += fmt::format("\n{}:\n{}", title_of(group), entries);
  return text;
}

}  // namespace train::cli
