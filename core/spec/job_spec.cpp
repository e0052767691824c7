#include "core/spec/job_spec.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace train {
namespace {

const Strings& framework_names() {
  static const Strings kNames{"none", "tensorflow", "pytorch", "jax", "xgboost"};
  return kNames;
}

const Strings& success_rule_names() {
  static const Strings kNames{"chief", "all"};
  return kNames;
}

// In each list of names, a name's position is its enum's value.
template <typename Enum>
Enum parse_enum(std::string_view word, const Strings& names) {
  const auto name = std::ranges::find(names, parse_choice(word, names));
  return static_cast<Enum>(name - names.begin());
}

template <typename Enum>
const std::string& enum_name(Enum value, const Strings& names) {
  return names.at(static_cast<std::size_t>(value));
}

bool is_secret_name(const std::string& text) {
  return !text.empty() && only_alnum_or(text, "-.") && lower(text) == text;
}

bool is_secret_key(const std::string& text) { return !text.empty() && only_alnum_or(text, "-_."); }

}  // namespace

const Strings& role_names() {
  static const Strings kNames{"chief", "worker", "ps", "evaluator"};
  return kNames;
}

const Strings& program_kind_names() {
  static const Strings kNames{"entrypoint", "module", "script", "command", "shell"};
  return kNames;
}

const std::string& name_of(RoleKind role) { return enum_name(role, role_names()); }
const std::string& name_of(Framework framework) { return enum_name(framework, framework_names()); }
const std::string& name_of(Program::Kind kind) { return enum_name(kind, program_kind_names()); }
const std::string& name_of(SuccessRule rule) { return enum_name(rule, success_rule_names()); }

RoleKind parse_role(std::string_view name) { return parse_enum<RoleKind>(name, role_names()); }
Framework parse_framework(std::string_view name) { return parse_enum<Framework>(name, framework_names()); }
SuccessRule parse_success_rule(std::string_view name) { return parse_enum<SuccessRule>(name, success_rule_names()); }

bool parse_mount_mode_is_copy(std::string_view name) { return parse_choice(name, {"mount", "copy"}) == "copy"; }

SecretSource parse_secret_source(std::string_view text) {
  if (text.empty()) return {};

  const auto [secret, key] = cut(text, "/");
  if (!is_secret_name(secret) || !is_secret_key(key)) {
    // The text is not shown: it may be the secret itself.
    throw usage_error("expected the SECRET/KEY of a Secret in the cluster, not a value",
                      "to pass a value, export it as NAME and give only that name");
  }
  return {.secret = secret, .key = key};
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

bool has_overlay(const JobSpec& spec) {
  return !spec.overlay.empty() ||
         std::ranges::any_of(spec.roles, [](const auto& role) { return !role.second.overlay.empty(); });
}

bool uses_gpus(const JobSpec& spec) {
  return std::ranges::any_of(spec.roles, [](const auto& role) { return role.second.size.accelerator.count > 0; });
}

bool has_program(const JobSpec& spec) {
  const auto has_own = [](const auto& entry) { return entry.second.program && !entry.second.program->is_entrypoint(); };
  return !spec.program.is_entrypoint() || std::ranges::any_of(spec.roles, has_own);
}

SuccessRule success_rule(const JobSpec& spec) {
  if (spec.success) return *spec.success;

  // In the other frameworks every rank may still be saving when the chief is done.
  const bool chief_led = spec.framework == Framework::none || spec.framework == Framework::tensorflow;
  const bool ends_with_chief = chief_led && !spec.tpu && spec.roles.contains(RoleKind::chief);
  return ends_with_chief ? SuccessRule::chief : SuccessRule::all;
}

bool decides_success(const JobSpec& spec, RoleKind role) {
  if (success_rule(spec) == SuccessRule::chief) return role == RoleKind::chief;
  // A parameter server never exits by itself.
  return role != RoleKind::ps;
}

}  // namespace train
