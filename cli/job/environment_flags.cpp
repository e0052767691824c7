#include <fmt/format.h>

#include "cli/flags/common_flags.hpp"
#include "cli/flags/splitting.hpp"
#include "cli/job/env_file.hpp"
#include "cli/job/job_flags.hpp"
#include "core/document/document.hpp"
#include "core/spec/job_size.hpp"
#include "core/spec/names.hpp"

// A job's environment variables, secrets and labels.
namespace train::cli {
namespace {

void set_variable(JobSpec& spec, const std::string& name, const std::string& text) {
  check_variable_name(name);
  spec.env[name] = text;
  for (auto& [kind, role] : spec.roles) role.env.erase(name);
}

void add_variable(JobSpecBuilder& builder, const FlagValue& value) {
  const auto parts = split_once(value.text(), "=");
  if (!parts) throw usage_error("expected NAME=VALUE", "to pass a variable of this shell, use --secret NAME");
  set_variable(builder.spec, parts->first, parts->second);
}

void add_env_file(JobSpecBuilder& builder, const FlagValue& value) {
  const auto& path = value.text();
  for (const auto& [name, text] : parse_env_file(read_text_file(path), path)) {
    set_variable(builder.spec, name, text);
    // The warning does not quote the value, which may be a secret.
    if (contains(text, "${")) {
      builder.notices.warn(
          fmt::format("{}: the ${{...}} in {} is not expanded, and reaches the job as it is", path, name));
    }
  }
  // Many files could fill the memory before the whole job is checked.
  check_job_size(builder.spec);
}

void add_secret(JobSpecBuilder& builder, const FlagValue& value) {
  const auto [name, source] = cut(value.text(), "=");
  // The error does not quote the text, which may be the secret itself.
  if (!is_variable_name(name)) throw usage_error("expected the name of a variable, not its value");
  builder.spec.secrets[name] = parse_secret_source(source);
}

std::string veto_secret_from_caller(const FlagValue& value) {
  const bool from_caller = cut(value.text(), "=").second.empty();
  return from_caller ? "a secret from your environment" : "";
}

void add_labels(JobSpecBuilder& builder, const FlagValue& value) {
  builder.layer.has_labels = true;
  for (const auto& item : value.items) {
    const auto [key, text] = split_assignment(item);
    check_label(key, text);
    builder.spec.labels[key] = text;
  }
}

}  // namespace

const Flag kEnv =
    text_flag(kEnvironmentGroup, "env", "NAME=VALUE", "An environment variable").everyday().repeating().free_text();

JobFlags environment_flags() {
  // The file comes first, so that --env overrides it.
  return {
      {text_flag(kEnvironmentGroup, "env-file", "FILE", "Environment variables, as NAME=VALUE lines")
           .repeating()
           .path(),
       add_env_file},
      {kEnv, add_variable},
      {text_flag(kEnvironmentGroup, "secret", "NAME[=SECRET/KEY]", "A secret from this shell, or from the cluster")
           .everyday()
           .repeating()
           .vetoed_in_projects(veto_secret_from_caller),
       add_secret},
      {list_flag(kEnvironmentGroup, "labels", "KEY=VALUE,...", "Labels on the job").everyday().repeating(), add_labels},
  };
}

}  // namespace train::cli
