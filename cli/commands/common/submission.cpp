#include "cli/commands/common/submission.hpp"

#include <fmt/format.h>

#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/dry_run.hpp"
#include "cli/commands/common/gcloud_output.hpp"
#include "cli/commands/common/leaving.hpp"
#include "cli/commands/common/native_config.hpp"
#include "cli/commands/common/steering.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "cli/commands/common/waiting.hpp"
#include "core/backend/record.hpp"
#include "core/code/stored_archive.hpp"
#include "core/spec/spec_check.hpp"
#include "core/submit/submit.hpp"

namespace train::cli {
namespace {

BuiltSpec checked_spec(Invocation& invocation, const Backend* backend, const SubmitRules& rules) {
  auto built = rules.build(invocation, backend);
  if (built.native) adopt_native_job(invocation, *built.native, built.notices);
  if (invocation.dialect.resource == ResourceKind::tuning_job && !built.spec.search) {
    throw usage_error("this is not a search", "give a --config with a studySpec, or use `train ai custom-jobs create`");
  }
  check_spec(built.spec);
  // A secret's value may stand in an argument too, and must not show there either.
  register_secrets(built.spec, built.notices);
  return built;
}

void check_waiting_flags(const Invocation& invocation, bool waits) {
  const auto& typed = invocation.command_line;
  if (waits && typed.is_on(kAsync))
    throw usage_error("--async returns at once, and cannot be combined with --wait or --stream-logs");
  if (waits || typed.has(kDryRun)) return;

  for (const auto& value : typed) {
    const bool limits_wait =
        value.is(kTimeout) || value.is(kStartTimeout) || (value.is(kCancelOnExit) && value.is_on());
    if (!limits_wait) continue;
    throw usage_error(fmt::format("--{} has no effect without --wait or --stream-logs", value.flag->name),
                      value.is(kTimeout) ? "to limit the job itself, use --max-run-time" : "");
  }
}

Provenance read_provenance(const Invocation& invocation, const SubmitRules& rules) {
  auto provenance = rules.provenance;
  provenance.submitter = current_submitter();
  append(provenance.turned_off, turned_off_defaults(invocation));
  return provenance;
}

PlanOptions read_plan_options(const Invocation& invocation, const JobSpec& spec, const SubmitRules& rules) {
  const auto& flags = invocation.flags;
  PlanOptions options{.prepare = {.needs_secret_values = !flags.has(kDryRun) || flags.is_on(kShowSecrets)},
                      .discover = flags.get(kDryRun) != "client",
                      .strict = flags.is_on(kStrict)};
  options.prepare.provenance = read_provenance(invocation, rules);
  if (rules.code) options.prepare.recorded_code = std::make_shared<RecordedCode>(*rules.code);
  options.prepare.reach = read_reach_options(invocation, spec);
  for (const auto& [requested, chosen] : invocation.target.accelerators) options.prepare.chosen_gpus.push_back(chosen);
  return options;
}

SubmitOptions read_submit_options(const Invocation& invocation) {
  const auto rule = invocation.flags.get(kIfExists);
  // Our names are unique, so a dialect that lets them repeat gets a suffix for each new job.
  SubmitOptions options{.rename_if_taken = rule.empty() && invocation.dialect.names_may_repeat};
  if (rule == "retry") options.if_exists = IfExists::retry;
  if (rule == "replace") options.if_exists = IfExists::replace;
  return options;
}

void announce(const Invocation& invocation, const Submission& submission, bool waits) {
  auto& terminal = invocation.terminal;
  const auto& job = submission.status;
  if (prints_like_gcloud(invocation)) terminal.note(gcloud_submit_message(invocation, job));
  terminal.note(submission.created ? fmt::format("submitted job {} to backend {}", job.name, invocation.backend)
                                   : fmt::format("job {} was submitted before; attached to it", job.name));
  if (job.link.starts_with("https://")) terminal.note("view it at " + job.link);
  if (!waits) terminal.note(fmt::format("follow it with `{} --follow`", command_for(invocation, "logs", job.name)));
}

// A search that needs steering gets a steerer in `options`, and its first trials.
Submission submit_and_announce(const Invocation& invocation, Session& session, PlannedJob& planned,
                               const PrepareOptions& prepared_with, WaitOptions& options, bool waits) {
  try {
    auto submission = submit_job(session, planned, read_submit_options(invocation));
    if (needs_steering(session, planned.job)) {
      options.steerer =
          std::make_shared<Steerer>(session, TrialPlanner(planned.job, prepared_with), SteererKind::waiting_command);
      start_first_trials(session, *options.steerer, submission.status, submission.created);
    }
    if (!invocation.dialect.runs_in_foreground) announce(invocation, submission, waits);
    return submission;
  } catch (const std::exception&) {
    const LeftJob left{.name = planned.job.spec.name,
                       .digest = planned.job.identity.digest,
                       .stage = planned.was_sent ? LeftJob::Stage::sent : LeftJob::Stage::named};
    throw leave_job(invocation, session, left, options.cancel_on_exit, current_error());
  }
}

Format submitted_job_format(const Invocation& invocation, const SubmitRules& rules) {
  if (!rules.prints_job) return {"none", {}};
  if (prints_like_gcloud(invocation)) return job_format(invocation, gcloud_submit_format(invocation));
  return job_format(invocation, rules.waits ? kEndedJobFormat : "yaml(jobId,state)");
}

void submit_to_backend(Invocation& invocation, const SubmitRules& rules) {
  const auto& backend = chosen_backend(invocation);
  const auto dry_run = invocation.flags.get(kDryRun);
  const bool waits = rules.waits;
  check_waiting_flags(invocation, waits);
  const auto format = submitted_job_format(invocation, rules);
  auto wait_options = read_wait_options(invocation);
  wait_options.stream_logs = rules.streams_logs;
  if (waits && dry_run.empty()) start_timeout(invocation);

  auto [spec, notices, native] = checked_spec(invocation, &backend, rules);
  if (dry_run == "server" && !supports(backend.info().capabilities, Feature::server_dry_run)) {
    throw usage_error(fmt::format("backend {} has no --dry-run=server", invocation.backend), "use --dry-run");
  }
  const auto unused_flags = foreign_flags(invocation);
  if (!unused_flags.empty())
    notices.ignored(fmt::format("backend {} ignores {}", invocation.backend, join(unused_flags, ", ")));

  auto session = open_session(invocation, spec.region, native ? native->settings : SettingValues());
  auto plan_options = read_plan_options(invocation, spec, rules);
  if (native) plan_options.prepare.secret_values = native->secret_values;
  auto planned = plan_job(session, std::move(spec), plan_options, std::move(notices));
  if (!dry_run.empty()) {
    if (needs_steering(session, planned.job)) {
      Notices about_search;
      planned = plan_first_trial(session, TrialPlanner(planned.job, plan_options.prepare), about_search);
      about_search.flush(invocation.terminal, /*strict=*/false);
    }
    print_plan(invocation, session, planned.plan, dry_run == "server");
    return;
  }

  const auto submission = submit_and_announce(invocation, session, planned, plan_options.prepare, wait_options, waits);
  if (waits) {
    wait_for_job(invocation, session, submission.status, wait_options, format);
  } else {
    if (wait_options.steerer)
      steer_in_background(invocation, session, wait_options.steerer->planner(), submission.status);
    print_outcome(invocation, submission.status, format);
  }
}

}  // namespace

// A target may turn on --wait or --stream-logs. --async or --no-wait on the command line overrides the target.
bool waits_if_asked(const Invocation& invocation) {
  const auto& typed = invocation.command_line;
  const bool overrides_target = typed.is_on(kAsync) || !typed.is_on(kWait, /*otherwise=*/true);
  const auto& flags = overrides_target ? typed : invocation.flags;
  return flags.is_on(kWait) || flags.is_on(kStreamLogs);
}

void submit_or_print(Invocation& invocation, const SubmitRules& rules) {
  const auto dry_run = invocation.flags.get(kDryRun);
  if (dry_run == "spec") {
    print_job_file(invocation, checked_spec(invocation, nullptr, rules));
  } else if (dry_run == "files" && rules.code) {
    const auto& archive = rules.code->archive;
    print_code_files(invocation, archive ? list_archive(*archive) : CodeFiles());
  } else if (dry_run == "files") {
    // The spec's own notices are left out: they are about machines and images.
    print_code_files(invocation, rules.build(invocation, nullptr).spec);
  } else {
    submit_to_backend(invocation, rules);
  }
}

}  // namespace train::cli
