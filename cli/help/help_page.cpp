#include "cli/help/help_page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/dialect.hpp"
#include "cli/gcloud/global_flags.hpp"
#include "cli/job/job_flags.hpp"

namespace train::cli {
namespace {

bool declares(const Backend& backend, const Flag& flag) {
  return std::ranges::count(backend.info().settings, flag.name, &Setting::name) > 0;
}

// Whether only some backends have a use for it.
bool depends_on_backend(const Flag& flag) {
  return flag.group == kBackendGroup || flag.group == kProviderGroup || flag.name == kRegionFlag.name;
}

bool is_used_by(const Backend& backend, const Flag& flag) {
  if (flag.group == kProviderGroup) return supports(backend.info().capabilities, Feature::provider_settings);
  return declares(backend, flag);
}

FlagList accepted_flags(const Command& command) { return concatenate({command.flags, global_flags()}); }

bool is_in_short_help(const Command& command, const Dialect& dialect, const Flag& flag, const Backend* backend) {
  if (dialect.runs_in_foreground && flag.group == kWhereGroup) return false;
  if (flag.group == dialect.own_flags) return true;
  if (flag.name == kRegionFlag.name && !dialect.region_property.empty()) return true;
  if (depends_on_backend(flag)) return backend != nullptr;
  if (backend && flag.feature) return supports(backend->info().capabilities, *flag.feature);

  const bool is_everyday = flag.visibility == Flag::Visibility::everyday;
  switch (command.help) {
    case Command::Help::usual_flags: return flag.visibility != Flag::Visibility::rare;
    case Command::Help::everyday_flags: return is_everyday;
    case Command::Help::everyday_flags_and_async:
      return (is_everyday && flag.group != kWaitingGroup) || flag.name == kAsync.name;
    case Command::Help::like_submit: return is_everyday && (flag.group == kWhereGroup || flag.name == kName.name);
  }
  return false;
}

std::string examples_of(const Command& command) {
  if (command.examples.empty()) return {};
  return "Examples:\n  " + replace_all(trim(command.examples), "\n", "\n  ") + "\n\n";
}

}  // namespace

std::string_view version() {
  return
#include "version.inc"
      ;
}

FlagList sorted_by_group(FlagList flags) {
  std::ranges::stable_sort(flags, {}, [](const Flag* flag) { return flag->group.order; });
  return flags;
}

FlagList flags_that_apply(const Command& command, const Backend* backend) {
  auto flags = accepted_flags(command);
  std::erase_if(flags, [&](const Flag* flag) {
    if (flag == &kFormat) return !command.prints_records;
    if (!depends_on_backend(*flag)) return false;
    // Every command accepts all settings, so that a script can pass the same flags to each. Few of them matter once a
    // job exists.
    if (!command.describes_job() && !flag->locates) return true;
    return backend && !is_used_by(*backend, *flag);
  });
  return flags;
}

HelpPage short_help(const Command& command, const Dialect& dialect, const Backend* backend) {
  auto flags = flags_that_apply(command, backend);
  std::erase_if(flags, [&](const Flag* flag) { return !is_in_short_help(command, dialect, *flag, backend); });

  auto footer = examples_of(command);
  if (command.help == Command::Help::like_submit) footer += "It takes the flags of `train submit`.\n";
  if (!backend && includes(flags, kBackend)) footer += "--help --backend NAME adds that backend's flags. ";
  footer += "--help-all shows every flag.";
  return {sorted_by_group(std::move(flags)), footer};
}

HelpPage full_help(const Command& command) {
  return {sorted_by_group(accepted_flags(command)), trim(examples_of(command))};
}

HelpPage overview_help(const FlagList& all_flags) {
  constexpr std::size_t kColumn = 18;
  std::string footer = "Backends:\n";
  for (const auto* backend : backends()) footer += help_row(backend->info().name, backend->info().summary, kColumn);
  footer += fmt::format(R"(
{}
Example:
  train run train.py --backend {} --nodes 3 -- --lr 0.1

`train COMMAND --help` shows a command's flags.)",
                        gcloud_commands_summary(), local_backend().info().name);
  return {sorted_by_group(all_flags), footer};
}

std::string synopsis_of(const Flag& flag) {
  auto text = flag.spelling();
  if (flag.short_name != '\0') text = fmt::format("-{}, {}", flag.short_name, text);
  if (flag.shape == Setting::Shape::toggle) return text;
  if (flag.shape == Setting::Shape::optional_text) return fmt::format("{}[={}]", text, flag.placeholder);
  return fmt::format("{} {}", text, flag.placeholder);
}

std::string description_of(const Flag& flag) {
  std::string text(flag.help);
  // The help of a flag such as --dry-run explains each choice itself.
  const bool names_choices =
      std::ranges::all_of(flag.choices, [&](const auto& choice) { return contains(text, choice); });
  if (!names_choices) text += ": " + join(flag.choices, ", ");
  if (flag.repeats) text += " (repeatable)";
  if (flag.group != kBackendGroup) return text;

  Strings users;
  for (const auto* backend : backends()) {
    if (declares(*backend, flag)) users.push_back(backend->info().name);
  }
  return users.empty() ? text : fmt::format("{} [{}]", text, join(users, ", "));
}

std::string help_row(const std::string& term, std::string_view text, std::size_t column) {
  constexpr std::size_t kWidth = 100;
  constexpr std::size_t kLeastGap = 2;
  Strings lines{"  " + term};
  const bool term_is_too_long = lines.back().size() + kLeastGap > column;
  if (term_is_too_long) lines.emplace_back();

  // Each word brings the space before it.
  lines.back().resize(column - 1, ' ');
  for (const auto& word : split(text, " ")) {
    const bool has_words = lines.back().size() > column;
    if (has_words && lines.back().size() + word.size() >= kWidth) lines.emplace_back(column - 1, ' ');
    lines.back() += " " + word;
  }
  return join(lines, "\n") + "\n";
}

}  // namespace train::cli
