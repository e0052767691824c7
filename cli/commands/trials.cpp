#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/output/search_report.hpp"
#include "cli/output/table.hpp"
#include "core/base/number.hpp"
#include "core/base/redaction.hpp"
#include "core/os/files.hpp"

namespace train::cli {
namespace {

const Flag kReport =
    text_flag(kOutputGroup, "report", "FILE.html", "Write a page with charts of the search").path().command_line_only();

Strings parameter_names(const SearchSpec& search) {
  Strings names;
  for (const auto* parameter : all_parameters(search.parameters)) {
    add_once(names, parameter->name);
  }
  return names;
}

std::string trials_table(const SearchStatus& search) {
  const auto names = parameter_names(search.spec);
  const bool has_metric = !search.spec.metric.empty();
  std::vector<Strings> rows;
  rows.push_back({"TRIAL", "STATE"});
  if (has_metric) append(rows.back(), {search.spec.metric, "STEP"});
  append(rows.back(), names);

  bool has_notes = false;
  for (const auto* trial : search.ranking()) {
    const auto& result = trial->result;
    Strings row{std::to_string(trial->id), name_of(trial->state)};
    if (has_metric)
      append(row, {result ? format_rounded(result->value) : "-", result ? std::to_string(result->step) : "-"});
    for (const auto& name : names) row.push_back(trial->parameters.contains(name) ? trial->parameters.at(name) : "-");
    row.push_back(trial->note());
    has_notes = has_notes || !row.back().empty();
    rows.push_back(std::move(row));
  }
  rows.front().emplace_back(has_notes ? "NOTE" : "");
  return redact(make_table(rows));
}

void run_trials(Invocation& invocation) {
  static const Strings kFields{"trial",        "state",  "objective", "step",   "parameters",
                               "stoppedEarly", "reason", "startTime", "endTime"};
  const auto& flags = invocation.flags;
  const Format format(
      flags.get(kFormat, "table") == "csv" ? "csv(trial,state,objective,step,parameters)" : flags.get(kFormat, "table"),
      kFields);
  auto session = open_session(invocation);
  const auto job = require_job(invocation, session, invocation.operands[0]);
  if (!job.search) {
    throw usage_error(fmt::format("job {} is not a search, so it has no trials", job.name),
                      fmt::format("`{}` shows its curves", command_for(invocation, "metrics", job.name)));
  }

  auto& terminal = invocation.terminal;
  const auto& search = *job.search;
  if (flags.has(kReport)) {
    write_file_atomically(flags.get(kReport), search_report(job, search), /*mode=*/0644);
    terminal.note("wrote " + flags.get(kReport));
    if (!invocation.command_line.has(kFormat)) return;
  }
  if (format.is_plain_table()) {
    terminal.print(trials_table(search));
    if (!has_ended(job.state)) terminal.note(search.progress() + (job.reason.empty() ? "" : "; " + job.reason));
    return;
  }

  List records;
  for (const auto* trial : search.ranking()) records.push_back(trial_record(search.spec, *trial));
  terminal.print(format.print(std::move(records), kFields));
}

constexpr std::string_view kTrialsExamples = R"(
# The best trial's learning rate comes first
train trials tune --format 'value(parameters.lr)'
# A page to open in a browser
train trials tune --report tune.html)";

}  // namespace

Command trials_command() {
  return {.name = "trials",
          .summary = "List a search's trials, best first",
          .examples = kTrialsExamples,
          .operands = {{"NAME", Operand::Kind::job}},
          .flags = concatenate({connection_flags(), {&kReport}}),
          .run = run_trials};
}

}  // namespace train::cli
