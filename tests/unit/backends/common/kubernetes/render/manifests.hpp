#pragma once

#include <string>

#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

// For tests of what the Kubernetes backends render.
namespace train {

// The start of a job file, for a job that needs no launcher.
inline const std::string kPlainJob = "name: a\nimage: img\ncommand: [run]\n";

// Lets a test write the value that it expects as YAML, and compare it with `to_json` of the real one.
inline std::string yaml_as_json(const std::string& yaml) { return to_json(parse_document(yaml, "expected")); }

// These are for a plan whose body is a Job.
inline Value pod_spec_in(const Plan& plan) { return plan.body["spec"]["template"]["spec"]; }
inline Value container_in(const Plan& plan) { return pod_spec_in(plan)["containers"].first(); }

// What the user reads after a dry run: its error and hint, or else its notes and warnings, one to a line.
inline std::string dry_run_messages(const std::string& backend, const std::string& job_file,
                                    const SettingList& settings = {}) {
  Strings messages;
  const auto error = refusal([&] { messages = render_job_file(backend, job_file, settings).messages; });
  return error == "no error" ? join(messages, "\n") : error;
}

// One row of a table of such messages.
struct MessageCase {
  std::string job;
  SettingList settings;
  // A part of what the user must read.
  std::string expected;
};

// `start` comes before each row's part of the job file.
inline void check_messages(const std::string& backend, const std::string& start, const std::vector<MessageCase>& rows) {
  for (const auto& row : rows) {
    const auto messages = dry_run_messages(backend, start + row.job, row.settings);
    CAPTURE(row.job, row.expected, messages);
    CHECK(contains(messages, row.expected));
  }
}

}  // namespace train
