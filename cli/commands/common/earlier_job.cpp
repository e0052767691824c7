#include "cli/commands/common/earlier_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backends/registry.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/gcloud_output.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/spec/names.hpp"

namespace train::cli {

const Flag kFrom = text_flag(kWhereGroup, "from", "TARGET",
                             "The target or backend that has the job (default: this one, the default one, or local)")
                       .everyday()
                       .command_line_only();

namespace {

bool says_where(const FlagValue& value) { return value.flag->locates || value.is(kTarget) || value.is(kBackend); }

FlagValue typed_value(const Flag& flag, const std::string& text) {
  return {.flag = &flag, .items = {text}, .location = flag.spelling()};
}

FlagValues without_location(const FlagValues& flags) {
  FlagValues rest;
  for (const auto& value : flags) {
    if (!says_where(value)) rest.add(value);
  }
  return rest;
}

std::set<std::string_view> locating_settings(const Backend& backend) {
  std::set<std::string_view> names;
  for (const auto* setting : backend.info().settings) {
    if (setting->locates) names.insert(setting->name);
  }
  return names;
}

bool lead_to_one_service(const Invocation& one, const Invocation& other) {
  if (!share_a_service(chosen_backend(one), chosen_backend(other))) return false;
  return std::ranges::all_of(locating_settings(chosen_backend(one)), [&](std::string_view name) {
    const auto& flag = *one.flag_table.find(name).flag;
    return one.flags.get(flag) == other.flags.get(flag);
  });
}

std::string describe_place(const Invocation& place) {
  if (place.target.name.empty()) return "backend " + place.backend;
  return fmt::format("backend {} (target {})", place.backend, place.target.name);
}

// The --target or --backend that --from stands for.
FlagValue flag_behind_from(const Invocation& invocation) {
  const auto name = invocation.command_line.get(kFrom);
  auto names = Targets(invocation.flag_table, Targets::Search::whole_project).names();
  if (contains(names, name)) return typed_value(kTarget, name);
  if (contains(backend_names(), name)) return typed_value(kBackend, name);

  append(names, backend_names());
  throw usage_error(fmt::format("there is no target or backend '{}'", name), suggest(name, names)).at("--from");
}

class JobSearch {
 public:
  JobSearch(Invocation& invocation, std::string name, bool needs_code)
      : invocation_(invocation), name_(std::move(name)), needs_code_(needs_code) {}

  EarlierJob find() {
    const auto& typed = invocation_.command_line;
    if (typed.has(kFrom)) return find_at(flag_behind_from(invocation_));

    if (auto job = look_in(invocation_)) return std::move(*job);
    if (auto job = look_elsewhere(without_location(typed))) return std::move(*job);

    const auto this_machine = typed_value(kBackend, local_backend().info().name);
    auto flags = without_location(typed);
    flags.add(this_machine);
    auto job = look_elsewhere(flags);
    if (!job) throw not_found_error();

    if (std::ranges::none_of(typed, says_where)) follow_job(this_machine, *job);
    return std::move(*job);
  }

 private:
  EarlierJob find_at(const FlagValue& place) {
    const auto& typed = invocation_.command_line;
    // A target says all there is to say, but a backend needs the command line's settings.
    auto flags = place.is(kTarget) ? without_location(typed) : typed;
    flags.remove(kTarget);
    flags.remove(kBackend);
    flags.add(place);

    const bool names_destination = typed.has(kTarget) || typed.has(kBackend);
    if (!names_destination) lead_invocation_to(place);
    auto job = look_elsewhere(flags);
    if (!job) throw not_found_error();
    return std::move(*job);
  }

  void lead_invocation_to(const FlagValue& place) {
    // Hints such as `train logs NAME` repeat it.
    invocation_.command_line.add(place);
    invocation_.set_destination(choose_destination_to_search(invocation_.command_line, invocation_.flag_table));
  }

  void follow_job(const FlagValue& place, EarlierJob& job) {
    lead_invocation_to(place);
    job.is_elsewhere = false;
  }

  // With an invocation of its own, because another target may have other credentials.
  std::optional<EarlierJob> look_elsewhere(const FlagValues& flags) {
    Invocation place(invocation_.system(), invocation_.flag_table, invocation_.dialect, flags);
    place.operands = invocation_.operands;
    auto destination = choose_destination_to_search(flags, place.flag_table);
    // They are about jobs that go to that target.
    destination.target.notices = {};
    place.set_destination(std::move(destination));

    const bool is_searched = !searched_.empty() && !invocation_.backend.empty() &&
                             place.backend == invocation_.backend && lead_to_one_service(place, invocation_);
    return is_searched ? std::nullopt : look_in(place);
  }

  std::optional<EarlierJob> look_in(Invocation& place) {
    if (place.backend.empty()) return std::nullopt;
    auto session = open_session(place);
    auto status = status_in(place, session);
    if (!status) return std::nullopt;

    if (failure_) invocation_.terminal.warn(failure_->what());
    if (&place != &invocation_) place.terminal.note(fmt::format("found job {} on {}", name_, describe_place(place)));
    require_whole_record(*status);

    EarlierJob job{.backend = &chosen_backend(place),
                   .is_elsewhere = !invocation_.backend.empty() && !lead_to_one_service(place, invocation_)};
    if (needs_code_) job.code = fetch_recorded_code(session.service(), *status);
    place.context().stores.close_volumes();
    job.status = std::move(*status);
    return job;
  }

  // A dry run may be for a service that this machine cannot reach, so the search goes on after a failure.
  std::optional<JobStatus> status_in(const Invocation& place, Session& session) {
    const auto description = describe_place(place);
    add_once(searched_, description);
    try {
      return open_job(session, name_);
    } catch (const Error& error) {
      if (!error.is_from_service() && error.kind() != ErrorKind::usage) throw;
      if (!failure_) failure_ = error.at(fmt::format("cannot look for job {} on {}", name_, description));
      return std::nullopt;
    }
  }

  [[nodiscard]] Error not_found_error() const {
    if (failure_) return *failure_;
    return {ErrorKind::rejected, fmt::format("there is no job {} on {}", name_, join(searched_, " or on ")),
            "`train list` shows a target's jobs, and --from TARGET says which one has this job"};
  }

  Invocation& invocation_;
  std::string name_;
  bool needs_code_;
  Strings searched_;
  // The first, which is that of the likeliest place.
  std::optional<Error> failure_;
};

}  // namespace

EarlierJob find_earlier_job(Invocation& invocation, const std::string& name, bool needs_code) {
  check_job_name(name);
  return JobSearch(invocation, name, needs_code).find();
}

bool share_a_service(const Backend& one, const Backend& other) {
  return locating_settings(one) == locating_settings(other);
}

}  // namespace train::cli
