#include "core/steering/note_format.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/backend/record.hpp"
#include "core/base/number.hpp"
#include "core/document/json.hpp"
#include "core/spec/search_file.hpp"

namespace train {
namespace {

constexpr int kNotesVersion = 1;
constexpr std::string_view kTrialInfix = "-trial-";

Value time_text(const std::optional<Time>& time) { return time ? Value(format_precise_time(*time)) : Value(); }

Value write_report(const Report& report) {
  return List{report.step, number_value(report.value), time_text(report.time)};
}

std::optional<Report> read_report(const Value& stored) {
  const auto& parts = stored.items();
  if (parts.size() != 3) return std::nullopt;
  return Report{.step = parts[0].integer(),
                .value = to_number(parts[1].text()).value_or(NAN),
                .time = parse_time(parts[2].text())};
}

}  // namespace

std::string write_definition(const SearchDefinition& search) {
  const auto& job = search.job;
  Value note = Map{{"version", kNotesVersion},
                   {"name", job.name},
                   {"createTime", time_text(job.create_time)},
                   {"digest", job.identity.digest},
                   {"parts", job.identity.parts},
                   {"labels", job.labels},
                   {"search", write_search(search.spec)},
                   {"record", job.record}};
  for (const auto& trial : search.earlier) {
    note.slot("earlier").push(List{trial.point, number_value(trial.objective.value_or(NAN))});
  }
  return to_json(note);
}

SearchDefinition read_definition(const std::string& text, const std::string& name) {
  const auto origin = "the record of search " + name;
  const auto note = parse_json(text, origin).value_or(Value());
  if (note["version"].integer() > kNotesVersion) {
    throw Error(ErrorKind::rejected, fmt::format("search {} was submitted by a newer train", name), "upgrade train");
  }
  if (!note.has("search")) throw Error(ErrorKind::rejected, origin + " is damaged");

  auto spec = read_search(Field(note["search"], origin));
  SearchDefinition search{.job = {.name = note["name"].text(),
                                  .native_id = note["name"].text(),
                                  .instance = note["digest"].text(),
                                  .identity = {.digest = note["digest"].text(), .parts = note["parts"].text()},
                                  .labels = note["labels"].text_map(),
                                  .create_time = parse_time(note["createTime"].text()),
                                  .record = note["record"],
                                  .job_dir = recorded_job_dir(note["record"])},
                          .spec = std::move(spec)};
  for (const auto& trial : note["earlier"].items()) {
    if (trial.items().size() != 2) continue;
    search.earlier.push_back({.point = trial.first().text_map(), .objective = to_number(trial.items().back().text())});
  }
  return search;
}

std::string write_end(const SearchEnd& end) {
  return to_json(Map{
      {"state", name_of(end.state)}, {"reason", end.reason}, {"advice", end.advice}, {"time", time_text(end.time)}});
}

std::optional<SearchEnd> read_end(const std::optional<std::string>& text) {
  const auto note = parse_json(text.value_or("")).value_or(Value());
  if (!note.has("state")) return std::nullopt;
  return SearchEnd{.state = parse_state(note["state"].text()),
                   .reason = note["reason"].text(),
                   .advice = note["advice"].text(),
                   .time = parse_time(note["time"].text())};
}

std::string trial_note_key(int id) { return fmt::format("trial-{}", id); }

std::string write_trial(const Trial& trial) {
  Value note = Map{{"trial", trial.id},
                   {"state", name_of(trial.state)},
                   {"parameters", trial.parameters},
                   {"startTime", time_text(trial.start_time)},
                   {"endTime", time_text(trial.end_time)}};
  note.set_unless_empty("reason", trial.reason);
  note.set_unless_empty("stoppedEarly", trial.stopped_early);
  note.set_unless_empty("metric", trial.curve_name);
  if (trial.result) note.set("result", write_report(*trial.result));
  for (const auto& report : trial.curve) note.slot("curve").push(write_report(report));
  return to_json(note);
}

std::optional<Trial> read_trial(const std::string& text) {
  const auto note = parse_json(text).value_or(Value());
  const auto id = note["trial"].integer();
  if (id < 1 || id > kMaxTrials || !note.has("state")) return std::nullopt;

  Trial trial{.id = static_cast<int>(id),
              .state = parse_state(note["state"].text()),
              .parameters = note["parameters"].text_map(),
              .result = read_report(note["result"]),
              .curve_name = note["metric"].text(),
              .stopped_early = note["stoppedEarly"].is_true(),
              .reason = note["reason"].text(),
              .start_time = parse_time(note["startTime"].text()),
              .end_time = parse_time(note["endTime"].text())};
  for (const auto& stored : note["curve"].items()) {
    if (const auto report = read_report(stored)) trial.curve.push_back(*report);
  }
  return trial;
}

std::string trial_job_name(const std::string& search_name, int id) {
  return fmt::format("{}{}{}", search_name, kTrialInfix, id);
}

std::optional<TrialName> parse_trial_name(const std::string& job_name) {
  const auto infix = job_name.rfind(kTrialInfix);
  if (infix == std::string::npos) return std::nullopt;
  const auto id = to_integer(job_name.substr(infix + kTrialInfix.size())).value_or(0);
  if (id < 1 || id > kMaxTrials) return std::nullopt;
  TrialName name{.search = job_name.substr(0, infix), .id = static_cast<int>(id)};
  return trial_job_name(name.search, name.id) == job_name ? std::optional(name) : std::nullopt;
}

}  // namespace train
