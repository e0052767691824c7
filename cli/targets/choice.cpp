#include "cli/targets/choice.hpp"

#include "backends/registry.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/os/environment.hpp"

namespace train::cli {
namespace {

// The registry's spelling of `name`. Empty stays empty.
std::string checked_backend_name(const std::string& name, std::string_view location) {
  if (name.empty()) return name;
  try {
    return find_backend(name).info().name;
  } catch (const Error& error) {
    throw error.at(location);
  }
}

std::string first_non_empty(const Strings& candidates) {
  for (const auto& candidate : candidates) {
    if (!candidate.empty()) return candidate;
  }
  return {};
}

}  // namespace

Destination choose_destination(const FlagValues& command_line, const FlagTable& table) {
  const auto flag_backend = checked_backend_name(command_line.get(kBackend), "--backend");
  const auto variable_backend = checked_backend_name(environment_or("TRAIN_BACKEND"), "TRAIN_BACKEND");

  const Targets targets(table);
  const auto named_target = command_line.get(kTarget, environment_or("TRAIN_TARGET"));
  const auto target_name = first_non_empty({named_target, targets.default_name()});
  auto target = target_name.empty() ? Target() : targets.find(target_name);
  const auto target_backend = checked_backend_name(target.flags().get(kBackend), "target " + target.name);

  const auto backend = command_line.has(kTarget) ? first_non_empty({flag_backend, target_backend, variable_backend})
                                                 : first_non_empty({flag_backend, variable_backend, target_backend});

  // The default target's settings are meant for its own backend, so choosing another one sets them aside.
  const bool is_default_for_other_backend =
      named_target.empty() && !target_backend.empty() && target_backend != backend;
  if (is_default_for_other_backend) target = {};
  return {std::move(target), backend};
}

}  // namespace train::cli
