#include "cli/commands/common/connection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/flags/flag.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/base/redaction.hpp"
#include "core/spec/names.hpp"

namespace train::cli {
namespace {

const Backend& chosen_backend(const Call& call) {
  if (!call.backend.empty()) return find_backend(call.backend);
  throw usage_error("no backend is chosen",
                    fmt::format("give --backend {} to run on this machine, or name a place once with "
                                "`train target add NAME --backend B` and give --target NAME; the backends are {}",
                                local_backend().info().name, join(backend_names(), ", ")));
}

std::string describe(const JobStatus& job, const Value& record) {
  std::vector<Strings> facts;
  const auto add = [&](const char* title, const std::string& text) {
    if (!text.empty()) facts.push_back({title, redact(text)});
  };
  add("Name:", job.name);
  add("State:", name_of(job.state));
  add("Reason:", job.reason);
  add("Advice:", job.advice);
  add("Backend:", fmt::format("{} ({})", record["backend"].text(), job.native_id));
  add("Created:", record["createTime"].text());
  add("Started:", record["startTime"].text());
  add("Ended:", record["endTime"].text());
  add("Labels:", text_at(record, "labels"));
  add("More:", job.link);
  std::vector<Strings> replicas(1, {"REPLICA", "STATE", "EXIT_CODE"});
  for (const auto& replica : job.replicas) {
    replicas.push_back(
        {replica.replica.name(), name_of(replica.state), replica.exit_code ? std::to_string(*replica.exit_code) : "-"});
  }
  return make_table(facts) + (job.replicas.empty() ? "" : "\n" + make_table(replicas));
}

}  // namespace

const Strings& job_fields() {
  static const auto kFields =
      split("name jobId backend nativeId state reason createTime startTime endTime labels replicas advice link", " ");
  return kFields;
}

Format job_format(const Call& call, const std::string& otherwise) {
  return {call.get(kFormat, call.is_on(kSummarize) ? "table" : otherwise), job_fields()};
}

Session::Session(const Call& call) : call_(call), backend_(chosen_backend(call)), storage_(call) {
  const auto& own = backend_.info().settings;
  for (const auto* use : call.all_uses()) {
    const auto name = use->setting->name;
    if (const auto setting = std::ranges::find(own, name, &Setting::name); setting != own.end()) {
      for (const auto& value : use->values) settings_.put(**setting, value);
    } else if (const auto flag = fmt::format("--{}", name);
               find_flag(name)->group == Group::backend && !contains(foreign_flags_, flag)) {
      foreign_flags_.push_back(flag);
    }
  }
}

bool Session::supports(Feature feature) const { return train::supports(backend_.info().capabilities, feature); }

train::Session& Session::library() {
  if (!library_) library_.emplace(backend_, settings_, context());
  return *library_;
}

std::optional<JobStatus> Session::find_job(const std::string& name) {
  if (!call_.is_on(kIgnoreMissing)) return require_job(name);
  check_job_name(name);
  auto job = service().status(name);
  if (!job) call_.terminal.note("there is no job " + name);
  return job;
}

JobStatus Session::require_job(const std::string& name) {
  check_job_name(name);
  if (auto job = service().status(name)) return std::move(*job);
  throw Error(ErrorKind::rejected, fmt::format("there is no job {} on backend {}", name, backend_.info().name),
              fmt::format("`{}` shows the jobs that there are", command_for("list", "")));
}

std::string Session::command_for(std::string_view command, const std::string& job_name) const {
  auto line = fmt::format("train {}{}", command, job_name.empty() ? "" : " " + shell_quote(job_name));
  // These flags name where a service is; the others only shape a job.
  static const auto kPlaces = split(
      "target backend kubeconfig context namespace project region subscription resource-group workspace experiment",
      " ");
  for (const auto& use : call_.uses) {
    const auto name = use.setting->name;
    if (contains(kPlaces, name) && (use.is(kTarget) || use.is(kBackend) || settings_.has(*use.setting))) {
      line += fmt::format(" --{} {}", name, shell_quote(use.text()));
    }
  }
  return line;
}

void Session::print(const JobStatus& job, const Format& format) const {
  const auto record = status_record(job, backend_.info().name);
  call_.terminal.print(format.is_plain_table() ? describe(job, record) : format.print(record, {}));
}

}  // namespace train::cli
