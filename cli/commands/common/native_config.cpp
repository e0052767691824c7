#include "cli/commands/common/native_config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "cli/job/job_file.hpp"
#include "cli/job/job_flags.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_file.hpp"

namespace train::cli {
namespace {

bool can_supply_what_a_file_lacks(const FlagValue& value) {
  // A pipe can be read only once, which is when the job is built.
  if (value.flag->name == "env-file") return is_file(value.text());
  return contains(Strings{"env", "image", "job-dir", "map", "mount", "package-path", "packages", "secret", "source",
                          "staging-bucket"},
                  value.flag->name);
}

JobSpec with_supplying_flags(const Invocation& invocation, JobSpec spec) {
  FlagValues chosen;
  for (const auto& value : invocation.command_line) {
    if (can_supply_what_a_file_lacks(value)) chosen.add(value);
  }
  JobSpecBuilder job;
  job.spec = std::move(spec);
  apply_flags(job_flags(), chosen, job, job.notices);
  return std::move(job.spec);
}

void read_size_flags(const Invocation& invocation, NativeRequest& request) {
  FlagValues chosen;
  for (const auto& value : invocation.command_line) {
    if (value.flag->name == "nodes" || value.flag->name == "gpu") chosen.add(value);
  }
  JobSpecBuilder job;
  apply_flags(job_flags(), chosen, job, job.notices);
  request.nodes = job.roles.nodes();
  if (const auto& gpus = job.roles.gpus_for_all()) request.gpus = gpus->count;
}

}  // namespace

NativeRequest native_request(const Invocation& invocation, const JobSpec& so_far) {
  const auto has_flag = [&](std::string_view name) { return invocation.flags.has(invocation.flag_table.named(name)); };
  NativeRequest request{
      .given = with_supplying_flags(invocation, so_far),
      .has_overlay = has_flag("overlay"),
      .has_arguments = has_flag("args") || has_flag("param") || !invocation.program_args.value_or(Strings()).empty()};
  for (const auto& [name, value] : with_supplying_flags(invocation, {}).env) request.typed_variables.insert(name);
  read_size_flags(invocation, request);
  if (!invocation.backend.empty()) {
    request.settings = backend_settings(invocation);
    request.destination = &chosen_backend(invocation).info_with(request.settings);
  }
  return request;
}

void apply_native_job(const NativeJob& job, const std::string& name, JobSpecBuilder& builder) {
  // A job file leaves these out when they have their usual values, and a target's would then stay.
  auto document = write_spec(job.spec);
  document.set("framework", name_of(job.spec.framework));
  document.set("args", job.spec.args);
  if (job.spec.program.is_entrypoint()) document.set(name_of(Program::Kind::entrypoint), true);
  // No other service installs the code that its file names.
  if (!job.spec.code.source.empty()) document.slot("code").set("install", false);

  apply_job_file(Field(document, name), builder);
  builder.notices.add_all(job.notices);
}

void adopt_native_job(Invocation& invocation, const NativeJob& job, Notices& notices) {
  for (const auto& [name, text] : job.flags) {
    const auto& flag = invocation.flag_table.named(name);
    const auto shown = fmt::format("{} {}", flag.spelling(), shell_quote(text));
    if (invocation.flags.has(flag)) {
      const auto given = invocation.flags.get(flag);
      if (given != text) notices.note(fmt::format("the file says {}, and the job gets {} instead", shown, given));
    } else if (invocation.flags.get(kDryRun) == "spec") {
      notices.ignored(fmt::format("a job file cannot hold {}; give that flag with it", shown));
    } else {
      // Hints such as `train logs NAME` repeat the command line's flags.
      const auto value = parse_flag_value(flag, text, invocation.flags.get(kConfig));
      invocation.flags.add(value);
      invocation.command_line.add(value);
    }
  }

  if (job.missing.empty()) return;
  if (!invocation.flags.has(kDryRun)) throw usage_error("the job cannot run as it is", join(job.missing, "\n"));
  for (const auto& message : job.missing) notices.ignored(message);
}

}  // namespace train::cli
