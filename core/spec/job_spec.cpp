#include "core/spec/job_spec.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"

namespace train {
namespace {

const Strings& framework_names() {
  static const Strings kNames{"none", "tensorflow", "pytorch", "jax", "xgboost"};
  return kNames;
}

template <typename Enum>
Enum parse_enum(std::string_view word, const Strings& names) {
  return static_cast<Enum>(std::ranges::find(names, parse_choice(word, names)) - names.begin());
}

}  // namespace

const Strings& role_names() {
  static const Strings kNames{"chief", "worker", "ps", "evaluator"};
  return kNames;
}

const Strings& program_kind_names() {
  static const Strings kNames{"entrypoint", "module", "script", "command", "shell"};
  return kNames;
}

const std::string& name_of(RoleKind role) { return role_names().at(static_cast<std::size_t>(role)); }
const std::string& name_of(Framework framework) { return framework_names().at(static_cast<std::size_t>(framework)); }
RoleKind parse_role(std::string_view name) { return parse_enum<RoleKind>(name, role_names()); }
Framework parse_framework(std::string_view name) { return parse_enum<Framework>(name, framework_names()); }
SuccessRule parse_success_rule(std::string_view name) { return parse_enum<SuccessRule>(name, {"chief", "all"}); }

SecretSource parse_secret_source(std::string_view text) {
  if (text.empty()) return {};
  const auto parts = split(text, "/");
  if (parts.size() != 2 || parts[0].empty() || parts[1].empty() || !only_alnum_or(parts[1], "-_.") ||
      !only_alnum_or(parts[0], "-.") || lower(parts[0]) != parts[0]) {
    // The text is not shown: it may be the secret itself.
    throw usage_error("expected the SECRET/KEY of a Secret in the cluster, not a value",
                      "to pass a value, export it as NAME and give only that name");
  }
  return {parts[0], parts[1]};
}

const std::string& image_of(const JobSpec& spec, RoleKind role) {
  const auto& own = spec.roles.at(role).image;
  return own.empty() ? spec.image : own;
}

const Program& program_of(const JobSpec& spec, RoleKind role) {
  const auto& own = spec.roles.at(role).program;
  return own ? *own : spec.program;
}

const Strings& args_of(const JobSpec& spec, RoleKind role) {
  const auto& own = spec.roles.at(role).args;
  return own ? *own : spec.args;
}

bool uses_gpus(const JobSpec& spec) {
  return std::ranges::any_of(spec.roles, [](const auto& role) { return role.second.size.accelerator.count > 0; });
}

SuccessRule success_rule(const JobSpec& spec) {
  if (spec.success) return *spec.success;
  // In the other frameworks every rank may still be saving when the chief is done.
  const bool chief_led = spec.framework == Framework::unknown || spec.framework == Framework::tensorflow;
  return chief_led && !spec.tpu && spec.roles.contains(RoleKind::chief) ? SuccessRule::chief : SuccessRule::all;
}

bool decides_success(const JobSpec& spec, RoleKind role) {
  return success_rule(spec) == SuccessRule::chief ? role == RoleKind::chief : role != RoleKind::ps;
}

}  // namespace train
