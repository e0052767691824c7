#pragma once

#include "cli/commands/common/build_spec.hpp"
#include "core/submit/submit.hpp"

// What each mode of --dry-run prints.
namespace train::cli {

// --dry-run=spec
void print_job_file(const Invocation& invocation, BuiltSpec built);

// --dry-run=files
void print_code_files(const Invocation& invocation, const JobSpec& spec);
void print_code_files(const Invocation& invocation, const CodeFiles& files);

// --dry-run, and with `validate` --dry-run=server.
void print_plan(const Invocation& invocation, Session& session, Plan& plan, bool validate);

}  // namespace train::cli
