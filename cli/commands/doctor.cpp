#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/common/command.hpp"
#include "cli/commands/common/build_spec.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/commands/common/connection.hpp"
#include "core/base/redaction.hpp"

namespace train::cli {
namespace {

using Result = CheckResult::Result;

std::string name_of(Result result) {
  return result == Result::ok ? "ok" : result == Result::warning ? "warning" : "FAILED";
}

void run_doctor(Call& call) {
  const Format format(call.get(kFormat, "table"), {"result", "subject", "detail", "fix"});
  Session session(call);
  Notices notices;
  const auto spec = build_spec(call, &session.backend(), notices);
  std::vector<CheckResult> findings;
  auto kind = ErrorKind::rejected;
  try {
    findings = session.service().doctor(spec);
  } catch (const Error& error) {
    kind = error.kind();
    if (kind != ErrorKind::usage && !error.is_from_service()) throw;
    findings.push_back(
        {Result::failure, kind == ErrorKind::unavailable ? "connection" : "login", error.what(), error.hint()});
  }
  List records;
  std::vector<Strings> rows;
  for (const auto& [result, subject, detail, fix] : findings) {
    records.emplace_back(
        Map{{"result", lower(name_of(result))}, {"subject", subject}, {"detail", detail}, {"fix", fix}});
    rows.push_back({name_of(result), subject, redact(detail)});
    for (const auto& line : fix.empty() ? Strings() : split("fix: " + redact(fix), "\n"))
      rows.push_back({"", "", line});
  }
  call.terminal.print(format.is_plain_table() ? make_table(rows) : format.print(records, {}));
  const auto failures = static_cast<std::size_t>(std::ranges::count(findings, Result::failure, &CheckResult::result));
  if (failures > 0) throw Error(kind, count_of(failures, "check") + " failed");
}

}  // namespace

Command doctor_command() {
  return {"doctor",  "", "Check that jobs can run on a target, and say how to fix what is wrong", R"(
# Could a job with GPUs run there?
train doctor --target aks --gpu t4:1)", job_groups(), {},
          run_doctor};
}

}  // namespace train::cli
