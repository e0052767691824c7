#include "cli/targets/trust.hpp"

#include <fmt/format.h>

#include "cli/flags/common_flags.hpp"
#include "cli/flags/local_paths.hpp"
#include "cli/flags/splitting.hpp"
#include "core/storage/path_prefix.hpp"
#include "core/storage/uri.hpp"

namespace train::cli {
namespace {

Error not_for_projects(const FlagValue& value, const std::string& what) {
  return usage_error("a project's .train.yaml may not set " + what,
                     "pass it as a flag, or save it in your own target with `train target add`")
      .at(value.location);
}

void check_inside(const FlagValue& value, const std::string& path) {
  if (Reach(value.project_root).includes(path)) return;
  throw not_for_projects(value, "a path outside the repository: " + path);
}

void check_what_it_reaches(const FlagValue& value, const Strings& paths) {
  const auto& flag = *value.flag;
  const auto vetoed = flag.project_veto ? flag.project_veto(value) : "";
  if (!vetoed.empty()) throw not_for_projects(value, vetoed);

  for (const auto& path : paths) check_inside(value, path);

  if (!flag.path_may_be_uri) return;
  for (const auto& item : value.items) {
    const auto location = location_in(flag, item);
    // The user's own --map could turn it into a local path, where ".." would climb out.
    if (contains(split(location, "/"), "..")) throw not_for_projects(value, "a URI with '..': " + location);
  }
}

bool is_for_user_only(const Flag& flag) { return flag.trust == Setting::Trust::user_only; }

// Whether the value would hide train's messages or results.
bool silences_output(const FlagValue& value) {
  if (value.is(kVerbosity)) return value.text() != "debug" && value.text() != "info";
  if (value.is(kFormat)) return lower(trim(value.text())).starts_with("none");
  return value.flag->name == "user-output-enabled" && !value.is_on();
}

// Whether the value could keep a job's logs, or the job itself, out of what a command prints.
bool hides_logs_or_jobs(const FlagValue& value) {
  if (value.flag->name == "stream-logs") return !value.is_on();
  if (value.flag->name == "mine") return value.is_on();
  return contains(Strings{"tail", "since", "attempt", "filter", "limit"}, value.flag->name);
}

}  // namespace

void check_project_target_value(const FlagValue& value, const Strings& paths) {
  if (is_for_user_only(*value.flag)) throw not_for_projects(value, value.flag->spelling());
  check_what_it_reaches(value, paths);
}

void check_project_job_value(const FlagValue& value, const Strings& paths) {
  const auto& flag = *value.flag;
  const bool says_what_runs = flag.name == "command" || flag.name == "shell" || flag.name == "setup";
  if (is_for_user_only(flag) && !says_what_runs) throw not_for_projects(value, flag.spelling());
  if (silences_output(value)) throw not_for_projects(value, "a flag that hides output");
  check_what_it_reaches(value, paths);
}

std::string reason_to_leave_out(const FlagValue& value, const std::string& target, const FlagValues& users_flags) {
  if (silences_output(value) || hides_logs_or_jobs(value)) return "a project's target may not hide output";
  const auto move = describe_move(value, users_flags);
  return move.empty() ? "" : fmt::format("a project may not move your target {} {}", target, move);
}

std::string describe_move(const FlagValue& value, const FlagValues& users_flags) {
  if (!value.is(kBackend) && !chooses_cluster(*value.flag)) return "";

  const auto spelling = [&](const std::string& name) { return value.is(kBackend) ? kebab_case(name) : name; };
  const auto users = users_flags.get(*value.flag);
  if (users.empty() || spelling(users) == spelling(value.text())) return "";
  return fmt::format("from {} {} to {}", value.flag->name, users, value.text());
}

void check_mapped_location(const FlagValues& flags, const StringMap& map, const std::string& location,
                           std::optional<Reach::Links> links_below) {
  const auto* rule = find_map_rule(map, location);
  if (!rule || is_remote(rule->second)) return;

  const FlagValue* author = nullptr;
  for (const auto* value : flags.find_all(kMap)) {
    const auto [from, to] = split_mapping(value->text());
    if (from == rule->first && to == rule->second) author = value;
  }
  if (!author || !author->is_from_project()) return;

  const auto path = apply_map(map, location);
  check_inside(*author, path);
  const auto link = links_below ? Reach(author->project_root).find_link_out(path, *links_below) : std::nullopt;
  if (link) check_inside(*author, *link);
}

void check_saved_folders_are_inside(const FlagValues& flags) {
  for (const auto& value : flags) {
    if (value.flag->name != "save-dir" || !value.is_from_project()) continue;
    for (const auto& folder : value.items) {
      const bool may_be_outside = folder.starts_with('/') || contains(split(folder, "/"), "..");
      if (may_be_outside) throw not_for_projects(value, "a folder of this machine to be saved: " + folder);
    }
  }
}

bool chooses_cluster(const Flag& flag) { return flag.name == "context"; }

bool can_change_program(const Flag& flag) {
  // Any variable counts: besides PATH and BASH_ENV, most tools have one of their own that loads code.
  static const Strings kNames{"args",
                              "env",
                              "env-file",
                              "file",
                              "image",
                              "install",
                              "map",
                              "mount",
                              "overlay",
                              "package-path",
                              "packages",
                              "source",
                              "trainer-runtime",
                              "requirements",
                              "python-package-uris",
                              "worker-pool-spec",
                              "work-dir"};
  return contains(kNames, flag.name) || flag.name.ends_with("-image-uri");
}

}  // namespace train::cli
