#include "cli/targets/choice.hpp"

#include <fmt/format.h>

#include "backends/registry.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/targets/trust.hpp"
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

// A target's or a backend's name, and what gave it.
struct Choice {
  enum class By : std::uint8_t { nothing, flag, job, variable, default_target, target };

  std::string name;
  By by = By::nothing;
};

Choice first_given(std::initializer_list<Choice> candidates) {
  for (const auto& candidate : candidates) {
    if (!candidate.name.empty()) return candidate;
  }
  return {};
}

Choice choose_target(const FlagValues& command_line, const Targets& targets, const ProjectJob& job) {
  using By = Choice::By;
  return first_given({{command_line.get(kTarget), By::flag},
                      {job.flags.get(kTarget), By::job},
                      {environment_or("TRAIN_TARGET"), By::variable},
                      {targets.default_name(), By::default_target}});
}

Target load_target(const Choice& chosen, const Targets& targets, const ProjectJob& job) {
  if (chosen.by == Choice::By::nothing) return {};
  if (chosen.by != Choice::By::job) return targets.find(chosen.name);
  return *job.flags.parsed(kTarget, [&](const std::string& name) { return targets.find(name); });
}

Choice choose_backend(const FlagValues& command_line, const ProjectJob& job, Choice::By target_named_by,
                      const std::string& target_backend) {
  using By = Choice::By;
  const auto* job_value = job.flags.find(kBackend);
  const Choice of_flag{checked_backend_name(command_line.get(kBackend), "--backend"), By::flag};
  const Choice of_job{job_value ? checked_backend_name(job_value->text(), job_value->location) : "", By::job};
  const Choice of_variable{checked_backend_name(environment_or("TRAIN_BACKEND"), "TRAIN_BACKEND"), By::variable};
  const Choice of_target{target_backend, By::target};

  // A target's backend ranks just below the backend from the same place as the target's name.
  if (target_named_by == By::flag) return first_given({of_flag, of_target, of_job, of_variable});
  if (target_named_by == By::job) return first_given({of_flag, of_job, of_target, of_variable});
  return first_given({of_flag, of_job, of_variable, of_target});
}

// A target's settings are meant for its own backend. With another one they apply only if that is plainly wanted.
bool applies_to_other_backend(Choice::By target_named_by, Choice::By backend_named_by) {
  using By = Choice::By;
  if (target_named_by == By::job) return backend_named_by == By::job;
  if (target_named_by == By::variable) return backend_named_by != By::job;
  return target_named_by == By::flag;
}

void refuse_move_by_job(const ProjectJob& job, const Target& target, const FlagValues& command_line,
                        Choice::By backend_named_by) {
  for (const auto& value : job.flags) {
    const bool counts = value.is(kBackend) ? backend_named_by == Choice::By::job : !command_line.has(*value.flag);
    const auto move = describe_move(value, target.users_flags);
    if (!counts || move.empty()) continue;
    throw usage_error(fmt::format("a project's job may not move your target {} {}", target.name, move),
                      fmt::format("remove the job's `{}`, or choose another target", value.flag->name))
        .at(value.location);
  }
}

bool is_projects_choice(const Choice& backend, const Choice& named, const Target& target, const Targets& targets) {
  using By = Choice::By;
  if (backend.by != By::target) return backend.by == By::job;
  const bool is_projects_default = named.by == By::default_target && named.name != targets.users_default_name();
  return !target.users_flags.has(kBackend) || named.by == By::job || is_projects_default;
}

}  // namespace

Destination choose_destination(const FlagValues& command_line, const Targets& targets, const ProjectJob& job) {
  const auto named = choose_target(command_line, targets, job);
  auto target = load_target(named, targets, job);
  const auto target_backend = checked_backend_name(target.flags().get(kBackend), "target " + target.name);
  const auto backend = choose_backend(command_line, job, named.by, target_backend);

  const bool is_for_other_backend = !target_backend.empty() && target_backend != backend.name;
  if (is_for_other_backend && !applies_to_other_backend(named.by, backend.by)) target = {};
  refuse_move_by_job(job, target, command_line, backend.by);

  const bool project_chose_backend = is_projects_choice(backend, named, target, targets);
  return {.target = std::move(target),
          .backend = backend.name,
          .project_file = targets.project_file(),
          .project_chose_backend = project_chose_backend};
}

Destination choose_destination(const FlagValues& command_line, const FlagTable& table) {
  return choose_destination(command_line, Targets(table));
}

Destination choose_destination_to_search(const FlagValues& command_line, const FlagTable& table) {
  const Targets targets(table);
  const auto name = choose_target(command_line, targets, {}).name;
  if (name.empty() || contains(targets.names(), name)) {
    auto destination = choose_destination(command_line, targets);
    if (!destination.backend.empty()) return destination;
  }
  return choose_destination(command_line, Targets(table, Targets::Search::whole_project));
}

}  // namespace train::cli
