#include "cli/output/job_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/output/field_path.hpp"
#include "cli/output/table.hpp"
#include "core/backend/trial.hpp"
#include "core/base/number.hpp"
#include "core/base/redaction.hpp"
#include "core/base/unicode.hpp"

namespace train::cli {
namespace {

// "1a2b3c4d5e6f (main, with uncommitted changes)"
std::string describe_commit(const Value& git) {
  constexpr std::size_t kDigits = 12;
  Strings remarks;
  if (!git["branch"].text().empty()) remarks.push_back(git["branch"].text());
  if (git["dirty"].is_true()) remarks.emplace_back("with uncommitted changes");

  const auto commit = git["commit"].text().substr(0, kDigits);
  return remarks.empty() ? commit : fmt::format("{} ({})", commit, join(remarks, ", "));
}

// The program and its arguments on one line, from a job file.
std::string describe_program(const Value& spec) {
  Strings words = spec["command"].texts();
  if (spec.has("module")) words = {"python", "-m", spec["module"].text()};
  if (spec.has("script")) words = {spec["script"].text()};
  if (spec.has("shell")) words = {"sh", "-c", spec["shell"].text()};
  append(words, spec["args"].texts());
  for (auto& word : words) word = shell_quote(word);

  constexpr std::size_t kMaxCharacters = 200;
  const auto line = replace_all(redact(join(words, " ")), "\n", " ");
  const auto start = first_characters(line, kMaxCharacters);
  return start == line ? line : start + "...";
}

std::string describe_best_trial(const SearchStatus& search) {
  const auto* best = search.best();
  if (!best || !best->result) return "";
  return fmt::format("trial {}, with {} {}: {}", best->id, search.spec.metric, format_rounded(best->result->value),
                     search.describe_parameters(*best));
}

std::string summary_table(const JobStatus& job, const Value& record) {
  const std::vector<std::pair<std::string, std::string>> facts{
      {"Name:", job.name},
      {"State:", name_of(job.state)},
      {"Reason:", job.reason},
      {"Advice:", job.advice},
      {"Trials:", job.search ? job.search->progress() : ""},
      {"Best:", job.search ? describe_best_trial(*job.search) : ""},
      {"Backend:", fmt::format("{} ({})", record["backend"].text(), job.native_id)},
      {"Program:", describe_program(record["spec"])},
      {"Image:", record["spec"]["image"].text()},
      {"Job dir:", job.job_dir},
      {"Rerun of:", record["rerunOf"].text()},
      {"Submitter:", record["submitter"].text()},
      {"Commit:", describe_commit(record["git"])},
      {"Created:", record["createTime"].text()},
      {"Started:", record["startTime"].text()},
      {"Ended:", record["endTime"].text()},
      {"Restarts:", job.restarts > 0 ? std::to_string(job.restarts) : ""},
      {"Labels:", text_at(record, "labels")},
      {"More:", job.link},
  };
  std::vector<Strings> rows;
  for (const auto& [title, text] : facts) {
    if (!text.empty()) rows.push_back({title, redact(text)});
  }
  return make_table(rows);
}

// Records say CANCELLED for every replica that was stopped, also when nobody cancelled its job.
std::string shown_state(const JobStatus& job, const ReplicaStatus& replica) {
  const bool job_was_cancelled = job.state == State::cancelling || job.state == State::cancelled;
  return replica.state == State::cancelled && !job_was_cancelled ? "STOPPED" : name_of(replica.state);
}

struct ReplicaColumn {
  const char* title;
  std::string (*text)(const ReplicaStatus& replica);
};

// What a backend does not know of any replica gets no column.
constexpr std::array<ReplicaColumn, 3> kOptionalColumns{{
    {"NATIVE_ID", [](const ReplicaStatus& replica) { return replica.native_id; }},
    {"NODE", [](const ReplicaStatus& replica) { return replica.node; }},
    {"LAST_OUTPUT",
     [](const ReplicaStatus& replica) {
       return replica.last_output_time ? format_time(*replica.last_output_time) : "";
     }},
}};

std::string replica_table(const JobStatus& job) {
  std::vector<Strings> rows;
  rows.push_back({"REPLICA", "STATE", "EXIT_CODE"});
  for (const auto& replica : job.replicas) {
    const auto exit_code = replica.exit_code ? std::to_string(*replica.exit_code) : "-";
    rows.push_back({replica.replica.name(), shown_state(job, replica), exit_code});
  }

  for (const auto& column : kOptionalColumns) {
    const auto is_unknown = [&](const ReplicaStatus& replica) { return column.text(replica).empty(); };
    if (std::ranges::all_of(job.replicas, is_unknown)) continue;
    rows.front().emplace_back(column.title);
    for (std::size_t rank = 0; rank < job.replicas.size(); ++rank) {
      const auto& replica = job.replicas[rank];
      rows[rank + 1].push_back(is_unknown(replica) ? "-" : column.text(replica));
    }
  }
  return make_table(rows);
}

}  // namespace

const Strings& job_fields() {
  static const Strings kFields{"name",      "jobId",     "backend", "nativeId", "state",  "reason", "createTime",
                               "startTime", "endTime",   "labels",  "replicas", "advice", "link",   "restarts",
                               "jobDir",    "submitter", "git",     "rerunOf",  "spec",   "search"};
  return kFields;
}

std::string format_job(const JobStatus& job, std::string_view backend, const Format& format) {
  const auto record = status_record(job, backend);
  if (!format.is_plain_table()) return format.print(record, {});
  if (job.replicas.empty()) return summary_table(job, record);
  return summary_table(job, record) + "\n" + replica_table(job);
}

}  // namespace train::cli
