#include "cli/commands/common/invocation.hpp"

#include <climits>

#include "backends/registry.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/os/environment.hpp"

namespace train::cli {
namespace {

std::string backend_name(const std::string& name, std::string_view place) {
  try {
    return name.empty() ? "" : find_backend(name).info().name;
  } catch (const Error& error) {
    throw error.at(place);
  }
}

}  // namespace

void Call::choose_target() {
  const auto flag = backend_name(get(kBackend), "--backend");
  const auto variable = backend_name(environment_or("TRAIN_BACKEND"), "TRAIN_BACKEND");
  const bool target_flag = find(kTarget) != nullptr;
  const auto named = get(kTarget, environment_or("TRAIN_TARGET"));
  const Targets targets;
  if (!named.empty() || !targets.default_name().empty())
    target = targets.find(named.empty() ? targets.default_name() : named);
  const auto own = backend_name(target.value_of(kBackend), "target " + target.name);
  backend = flag;
  for (const auto& next : {target_flag ? own : variable, variable, own}) {
    if (backend.empty()) backend = next;
  }
  // The default target's settings are for its own backend.
  if (named.empty() && !own.empty() && own != backend) target = {};
}

std::vector<const Use*> Call::all_uses() const {
  std::vector<const Use*> all;
  for (const auto& layer : target.layers) {
    for (const auto& use : layer) all.push_back(&use);
  }
  for (const auto& use : uses) all.push_back(&use);
  return all;
}

const Use* Call::find(const Setting& setting) const {
  const Use* last = nullptr;
  for (const auto* use : all_uses()) {
    if (use->is(setting)) last = use;
  }
  return last;
}

std::string Call::get(const Setting& setting, const std::string& otherwise) const {
  const auto* use = find(setting);
  return use ? use->text() : otherwise;
}

bool Call::is_on(const Setting& setting, bool otherwise) const {
  const auto* use = find(setting);
  return use ? use->is_on() : otherwise;
}

Strings Call::items(const Setting& setting) const {
  Strings all;
  for (const auto* use : all_uses()) {
    if (use->is(setting)) append(all, use->values);
  }
  return all;
}

int parse_count(const std::string& text) { return static_cast<int>(parse_integer(text, 0, INT_MAX)); }

}  // namespace train::cli
