#include "cli/commands/common/steering.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/leaving.hpp"
#include "cli/commands/common/recorded_spec.hpp"
#include "core/backend/record.hpp"
#include "core/base/redaction.hpp"
#include "core/os/process.hpp"
#include "core/os/signals.hpp"
#include "core/submit/follow.hpp"

namespace train::cli {
namespace {

TrialPlanner plan_from_record(Invocation& invocation, Session& session, const JobStatus& search) {
  require_whole_record(search);
  auto earlier = std::make_shared<EarlierJob>(EarlierJob{.status = search,
                                                         .code = fetch_recorded_code(session.service(), search),
                                                         .backend = &chosen_backend(invocation)});

  Notices reported_at_submit;
  take_recorded_settings(invocation, *earlier, reported_at_submit);
  auto spec = build_rerun_spec(invocation, earlier->backend, *earlier).spec;
  spec.name = search.name;
  register_secrets(spec, reported_at_submit);

  session.replace_settings(session_settings(invocation, spec.region));
  const PrepareOptions options{
      .recorded_code = {earlier, &earlier->code},
      .provenance = Provenance{.submitter = recorded_submitter(search.record), .git = recorded_git(search.record)}};
  auto job = prepare_job(std::move(spec), session.info(), session.identifying_settings(), options, reported_at_submit);
  session.backend().discover(job, reported_at_submit);
  return {std::move(job), options};
}

void steer_to_end(Invocation& parent, const SettingValues& settings, const TrialPlanner& planner) {
  const auto transport = parent.system().make_transport();
  Terminal nowhere;
  const System system{.terminal = nowhere, .transport = *transport, .clock = parent.system().clock};
  const auto invocation = parent.with_same_destination(&system);
  auto& context = invocation->context();
  Session session(chosen_backend(parent), settings, context);
  session.extend_service(make_search_service);
  const auto& job = planner.search_job();
  session.set_job_image(job.spec.image);

  Steerer steerer(session, planner, SteererKind::background);
  auto& searches = searches_of(session);
  searches.steer_with(&steerer);
  searches.expect_search(job);
  const auto search = searches.status(job.spec.name);
  const auto steered = search ? searches.search_of(*search) : nullptr;
  if (!search || !steered) return;
  try {
    Notices reported_at_submit;
    session.backend().discover(job, reported_at_submit);
    follow(searches, *search, {}, context);
  } catch (const std::exception&) {
    const auto error = current_error();
    if (error.kind() == ErrorKind::job_cancelled) return;
    forget_interruption();
    write_heartbeat(steered->notes(), SteererKind::background, getpid(), context.clock.now(), redact(error.what()));
  }
}

// It never returns into the command's own code.
[[noreturn]] void become_steerer(Invocation& invocation, const SettingValues& settings, const TrialPlanner& planner) {
  try {
    std::vector<int> kept;
    const auto& archive = planner.search_job().archive;
    if (archive) kept.push_back(archive->file->descriptor());
    const auto& recorded = planner.options().recorded_code;
    const auto recorded_archive = recorded ? recorded->archive : std::nullopt;
    if (recorded_archive) kept.push_back(recorded_archive->file->descriptor());
    detach_from_caller(kept);
    steer_to_end(invocation, settings, planner);
  } catch (const std::exception&) {
    _exit(1);  // `train status` then says that nobody is steering
  }
  _exit(0);
}

}  // namespace

SearchService& searches_of(Session& session) { return dynamic_cast<SearchService&>(session.service()); }

void start_first_trials(Session& session, Steerer& steerer, const JobStatus& search, bool is_new) {
  const auto steered = searches_of(session).search_of(search);
  if (!steered) return;
  try {
    steerer.step(*steered);
  } catch (const Error& error) {
    const bool is_final = error.kind() == ErrorKind::rejected || error.kind() == ErrorKind::usage;
    if (is_new && is_final && steered->trials().trials.empty()) steered->notes().remove_all();
    throw;
  }
}

std::optional<TrialPlanner> adopt_search(Invocation& invocation, Session& session, const JobStatus& search) {
  const bool is_steered =
      read_heartbeats(searches_of(session).search_of(search)->notes(), session.context().clock.now()).is_alive;
  try {
    return plan_from_record(invocation, session, search);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::rejected && error.kind() != ErrorKind::usage) throw;
    if (!is_steered) throw error.at("cannot steer search " + search.name);
    invocation.terminal.warn(
        fmt::format("only watching, since another process is steering and this one cannot: {}", error.what()));
    return std::nullopt;
  }
}

void steer_in_background(Invocation& invocation, Session& session, const TrialPlanner& planner,
                         const JobStatus& search) {
  constexpr Seconds kTimeForNotes{1};
  const auto steered = searches_of(session).search_of(search);
  if (!steered || steered->is_over()) return;
  auto& clock = session.context().clock;
  const auto try_in_time = [&](const std::function<void()>& action) {
    const TimeLimit limit(clock, kTimeForNotes);
    try {
      action();
    } catch (const Error& error) {
      invocation.terminal.debug(error.what());
    }
  };

  bool has_steerer = false;
  try_in_time([&] { has_steerer = read_heartbeat(steered->notes(), SteererKind::background, clock.now()).is_alive; });
  if (has_steerer) return;
  const pid_t child = fork();
  if (child < 0) throw errno_error("cannot start a process to steer the search");
  if (child == 0) become_steerer(invocation, session.settings(), planner);

  try_in_time([&] { write_heartbeat(steered->notes(), SteererKind::background, child, clock.now()); });
  invocation.terminal.note(
      fmt::format("process {} steers the search in the background; if this machine stops, `{}` carries on", child,
                  command_for(invocation, "wait", search.name)));
}

}  // namespace train::cli
