#include "cli/completion.hpp"

#include <fmt/format.h>

#include "backends/registry.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/program.hpp"
#include "cli/commands/common/connection.hpp"
#include "core/base/unicode.hpp"

namespace train::cli {
namespace {

Strings values_of(const Setting& setting) {
  if (setting.name == kTarget.name) return Targets().names();
  if (setting.name == kBackend.name) return backend_names();
  if (setting.name == kFormat.name) return {"table", "json", "yaml"};
  return setting.choices.empty() ? Strings() : setting.choices;
}

Strings job_names(Uses uses, Terminal& terminal) {
  Call call{.terminal = terminal, .uses = std::move(uses)};
  call.choose_target();
  Strings names;
  for (const auto& job : Session(call).service().list()) names.push_back(job.name);
  return names;
}

const Flag* flag_in(const std::string& word) {
  for (const auto& flag : flags()) {
    if (word == std::string{'-', flag.setting.short_name}) return &flag;
  }
  return word.starts_with("--") ? find_flag(split(word.substr(2), "=")[0]) : nullptr;
}

Strings candidates(const Strings& before, const std::string& current, Terminal& terminal) {
  const auto* previous = before.empty() || contains(before.back(), "=") ? nullptr : flag_in(before.back());
  if (contains(before, "--")) return {};
  if (previous && previous->setting.shape != Setting::Shape::toggle &&
      previous->setting.shape != Setting::Shape::optional_text)
    return values_of(previous->setting);
  Strings found;
  if (const auto* flag = contains(current, "=") ? flag_in(current) : nullptr) {
    for (const auto& value : values_of(flag->setting))
      found.push_back(fmt::format("--{}={}", flag->setting.name, value));
    return found;
  }
  auto arguments = parse_arguments(before);
  const auto [route, next_words] = take_route(arguments.words);
  if (current.starts_with('-')) {
    for (const auto& flag : flags()) {
      if (route ? !route->command->takes(flag) : flag.group != Group::output) continue;
      const bool negated = current.starts_with("--no-") && flag.setting.shape == Setting::Shape::toggle;
      found.push_back(fmt::format("--{}{}", negated ? "no-" : "", flag.setting.name));
    }
    return found;
  }
  if (!route) return next_words;
  const auto& command = *route->command;
  if (!arguments.words.empty()) return {};
  if (command.name.starts_with("target")) return Targets().names();
  if (command.name == "completion") return {"bash", "zsh", "fish"};
  return command.operands == "NAME" ? job_names(std::move(arguments.uses), terminal) : Strings();
}

}  // namespace

Strings complete(Strings words, Terminal& terminal) {
  if (words.empty()) words.emplace_back();
  const auto current = words.back();
  words.pop_back();
  auto found = candidates(words, current, terminal);
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(current) || has_control(word); });
  return found;
}

}  // namespace train::cli
