#include "cli/commands/common/project_choices.hpp"

#include <fmt/format.h>

#include <map>

#include "cli/commands/common/connection.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/targets/trust.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

// The variables whose last value is that of the project's target.
Strings variables_set_by(const FlagValues& project_layer, const Invocation& invocation) {
  std::map<std::string, bool> is_projects;
  const auto record = [&](const FlagValues& layer, bool is_project_layer) {
    for (const auto& item : layer.items(kEnv)) is_projects[cut(item, "=").first] = is_project_layer;
  };
  record(project_layer, true);
  record(invocation.job.flags, false);
  record(invocation.command_line, false);

  Strings names;
  for (const auto& [name, counts] : is_projects) {
    if (counts) names.push_back(name);
  }
  return names;
}

// Whether a job or the command line takes the place of a target's value of `flag`.
bool is_overridden(const Flag& flag, const Invocation& invocation) {
  const bool words_replace_args = invocation.program_args && invocation.job.name.empty();
  if (flag.name == "args" && words_replace_args) return true;
  const bool adds_up = flag.repeats && !flag.is_one_value_in_parts;
  return !adds_up && (invocation.job.flags.has(flag) || invocation.command_line.has(flag));
}

// The keys by which the project's target can make other code run than the program that is named.
Strings keys_that_change_program(const Invocation& invocation, bool uses_images) {
  const auto& target = invocation.target;
  if (!target.has_project_layer) return {};
  const auto& layer = target.layers.back();

  Strings keys;
  const auto variables = variables_set_by(layer, invocation);
  if (!variables.empty()) keys.push_back(fmt::format("env ({})", join_first(variables)));

  for (const auto& value : layer) {
    const auto& flag = *value.flag;
    if (!can_change_program(flag) || value.is(kEnv) || is_overridden(flag, invocation)) continue;
    if (!uses_images && contains(flag.name, "image")) continue;
    if (!contains(keys, flag.name)) keys.emplace_back(flag.name);
  }
  if (uses_images && target.has_project_images) keys.emplace_back("images");
  return keys;
}

// "context NAME" if that is the project's choice. Otherwise "".
std::string cluster_chosen_by_project(const Invocation& invocation) {
  const FlagValue* last = nullptr;
  for (const auto& value : invocation.flags) {
    if (chooses_cluster(*value.flag)) last = &value;
  }
  return last && last->is_from_project() ? fmt::format("{} {}", last->flag->name, last->text()) : "";
}

}  // namespace

std::string describe_project_choices(const Invocation& invocation, const Backend* backend, const std::string& program) {
  Strings choices;
  if (backend && invocation.project_chose_backend) choices.push_back("backend " + invocation.backend);
  const auto cluster = cluster_chosen_by_project(invocation);
  if (backend && !cluster.empty()) choices.push_back(cluster);
  if (!program.empty()) choices.push_back("the program " + program);

  Strings clauses;
  if (!choices.empty()) clauses.push_back("chooses " + join(choices, " and "));
  const bool uses_images = !backend || backend_supports(invocation, Feature::image);
  const auto keys = keys_that_change_program(invocation, uses_images);
  if (!keys.empty()) clauses.push_back("can change what runs through " + join(keys, ", "));
  if (clauses.empty()) return "";

  const auto file = Path(invocation.project_file).lexically_relative(absolute_path(".")).string();
  const auto through =
      invocation.target.name.empty() ? "job " + invocation.job.name : "target " + invocation.target.name;
  return fmt::format("{} {} ({})", file, join(clauses, ", and "), through);
}

}  // namespace train::cli
