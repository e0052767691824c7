#include <fmt/format.h>

#include <cmath>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/locations.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/output/text_chart.hpp"
#include "core/backend/trial.hpp"
#include "core/spec/names.hpp"
#include "core/submit/job_logs.hpp"
#include "core/submit/job_metrics.hpp"

namespace train::cli {
namespace {

const Flag kMetric = text_flag(kOutputGroup, "metric", "NAME", "Only this metric").repeating().command_line_only();

using NamedCurves = std::vector<std::pair<std::string, Curve>>;

// Of a job that its service no longer has.
Metrics read_kept_metrics(Invocation& invocation, const std::string& name, const LogQuery& query) {
  const auto job_dir = mapped_location(invocation, invocation.flags.get(job_flag("job-dir")), std::nullopt);
  const auto folder = kept_logs_folder(parse_uri(job_dir), name);
  auto& store = invocation.context().stores.open(folder);
  const auto kept = list_kept_jobs(store, folder);

  Metrics metrics;
  MetricsSink sink(metrics);
  if (!kept.empty()) read_kept_job(store, kept.front(), query, sink, invocation.terminal);
  add_event_files(metrics, job_dir, invocation.context());
  if (kept.empty() && metrics.names().empty()) {
    throw Error(ErrorKind::rejected,
                fmt::format("there is no job {}, and {} has no logs of it and no event files", name, job_dir));
  }
  return metrics;
}

NamedCurves chosen_curves(const Invocation& invocation, const Metrics& metrics) {
  const auto names = metrics.names();
  NamedCurves curves;
  for (const auto& wanted : invocation.flags.has(kMetric) ? invocation.flags.items(kMetric) : names) {
    const auto meant = contains(names, wanted) ? Strings{wanted} : metrics.meanings(wanted);
    if (meant.empty()) {
      throw Error(ErrorKind::rejected, fmt::format("the job has reported no {}", wanted),
                  names.empty() ? "it has reported nothing" : suggest(wanted, names));
    }
    for (const auto& name : meant) curves.emplace_back(name, metrics.curve(name));
  }
  return curves;
}

// A search keeps only its own metric.
NamedCurves curves_of_trials(const Invocation& invocation, const JobStatus& job, const SearchStatus& search) {
  const auto& metric = search.spec.metric;
  if (metric.empty() || invocation.flags.get(kMetric, metric) != metric) {
    throw usage_error(
        fmt::format("job {} is a search, which has only the curves of the metric that it optimizes", job.name),
        fmt::format("a trial has all its metrics: {}", command_for(invocation, "metrics", job.name + "-trial-1")));
  }
  NamedCurves curves;
  for (const auto* trial : search.ranking()) {
    if (!trial->curve.empty()) curves.emplace_back(fmt::format("trial-{}/{}", trial->id, metric), trial->curve);
  }
  return curves;
}

NamedCurves find_curves(Invocation& invocation) {
  const auto& name = invocation.operands[0];
  check_job_name(name);
  const auto query = read_log_query(invocation);
  const auto& job_dir = job_flag("job-dir");
  const bool names_job_dir = invocation.command_line.has(job_dir);
  if (names_job_dir) choose_backend_for_volume(invocation, invocation.flags.get(job_dir));
  if (names_job_dir && invocation.backend.empty())
    return chosen_curves(invocation, read_kept_metrics(invocation, name, query));

  auto session = open_session(invocation);
  const auto job = invocation.flags.has(job_dir) ? open_job(session, name) : require_job(invocation, session, name);
  if (!job) return chosen_curves(invocation, read_kept_metrics(invocation, name, query));
  if (job->search) return curves_of_trials(invocation, *job, *job->search);

  check_replicas(query, job->replicas);
  auto metrics = read_logged_metrics(session.service(), *job, query, session.context());
  add_event_files(metrics, job->job_dir, session.context());
  return chosen_curves(invocation, metrics);
}

void draw_curves(Terminal& terminal, const NamedCurves& curves) {
  constexpr std::size_t kMostCharts = 12;
  constexpr std::size_t kWidestChart = 120;
  const auto columns = std::min(terminal.columns(Stream::out), kWidestChart);
  Strings charts;
  Strings left_out;
  for (const auto& [name, curve] : curves) {
    if (charts.size() < kMostCharts) {
      charts.push_back(draw_curve(name, curve, columns));
    } else {
      left_out.push_back(name);
    }
  }
  terminal.print(join(charts, "\n"));
  if (!left_out.empty())
    terminal.note(fmt::format("not drawn: {}; --metric chooses, and --format csv prints all", join_first(left_out)));
}

void run_metrics(Invocation& invocation) {
  static const Strings kFields{"metric", "step", "value", "time"};
  const auto format_text = invocation.flags.get(kFormat, "table");
  const Format format(format_text == "csv" ? "csv(metric,step,value,time)" : format_text, kFields);
  const auto curves = find_curves(invocation);
  auto& terminal = invocation.terminal;
  if (curves.empty()) {
    terminal.note(
        "the job has reported no metrics; print NAME=VALUE, use hypertune, or write event files to the job dir or a "
        "--metrics-dir");
  }
  if (format.is_plain_table()) {
    draw_curves(terminal, curves);
    return;
  }

  List records;
  for (const auto& [name, curve] : curves) {
    for (const auto& report : curve) {
      // JSON has no number for NaN or an infinity.
      const auto value =
          std::isfinite(report.value) ? number_value(report.value) : Value(fmt::format("{}", report.value));
      records.emplace_back(Map{{"metric", name},
                               {"step", report.step},
                               {"value", value},
                               {"time", report.time ? Value(format_precise_time(*report.time)) : Value()}});
    }
  }
  terminal.print(format.print(std::move(records), kFields));
}

constexpr std::string_view kMetricsExamples = R"(
# One curve, for a spreadsheet
train metrics od_01 --metric loss --format csv)";

}  // namespace

Command metrics_command() {
  return {.name = "metrics",
          .summary = "Draw the curves that a job has reported",
          .examples = kMetricsExamples,
          .operands = {{"NAME", Operand::Kind::job}},
          .flags = concatenate({connection_flags(), {&kMetric, &kReplica, &job_flag("job-dir"), &job_flag("image")}}),
          .run = run_metrics};
}

}  // namespace train::cli
