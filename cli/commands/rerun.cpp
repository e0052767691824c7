#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/commands/common/recorded_spec.hpp"
#include "cli/commands/common/run_program.hpp"
#include "cli/commands/common/submission.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "cli/commands/common/waiting.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/backend/record.hpp"
#include "core/os/random.hpp"

namespace train::cli {
namespace {

bool names_new_code(const FlagValue& value) {
  static const Strings kAlways{
      "config",       "extra-dirs",   "extra-packages", "file",  "install", "local-package-path",
      "package-path", "requirements", "script",         "source"};
  const auto& name = value.flag->name;
  if (name == "packages") return !std::ranges::all_of(value.items, is_remote);
  if (name == "worker-pool-spec") return contains(join(value.items, ","), "local-package-path=");
  return contains(kAlways, name);
}

void refuse_new_code(const FlagValues& command_line) {
  for (const auto& value : command_line) {
    if (!names_new_code(value)) continue;
    throw usage_error(fmt::format("`train rerun` runs the code and the spec that the job had, so it does not take {}",
                                  value.flag->spelling()),
                      "use `train run` or `train submit` for new code; --command, --shell or --module-name runs "
                      "something else of the same code");
  }
}

// So that the name of a rerun of a rerun does not grow.
std::string without_fresh_suffix(const std::string& name) {
  const auto suffix = split(name, "-").back();
  const bool is_fresh_suffix = suffix.size() == kNameSuffixDigits && suffix.size() < name.size() &&
                               suffix.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_fresh_suffix ? name.substr(0, name.size() - suffix.size() - 1) : name;
}

std::string choose_rerun_name(const Invocation& invocation, const JobSpec& spec, const std::string& earlier_name) {
  const auto& typed = invocation.command_line;
  const bool has_display_name = typed.has(invocation.flag_table.named("display-name"));
  if (typed.has(kName) && has_display_name) {
    throw usage_error("the job is named twice, with --name and with --display-name", "keep one of the two");
  }
  if (typed.has(kName)) return typed.get(kName);
  if (has_display_name) return spec.name;

  const auto stem = name_stem(without_fresh_suffix(earlier_name));
  // A dry run's output must not change from one run to the next.
  return stem + "-" + (typed.has(kDryRun) ? "rerun" : random_hex(kNameSuffixDigits));
}

// It is kept, because a program that resumes from its checkpoints needs that.
void warn_of_shared_job_dir(const Invocation& invocation, const EarlierJob& earlier, BuiltSpec& built) {
  const auto& job_dir = built.spec.job_dir;
  const bool is_typed = invocation.command_line.has(invocation.flag_table.named("job-dir"));
  const bool is_same =
      job_dir == recorded_spec(earlier.status.record)["jobDir"].text() || job_dir == earlier.status.job_dir;
  if (job_dir.empty() || is_typed || !is_same) return;
  built.notices.warn(
      fmt::format("the job dir {} is that of job {}{}, so this job may resume from its files or replace them; "
                  "--job-dir gives another",
                  job_dir, earlier.status.name, has_ended(earlier.status.state) ? "" : ", which has not ended"));
}

void run_rerun(Invocation& invocation) {
  refuse_new_code(invocation.command_line);
  const bool needs_code = invocation.flags.get(kDryRun) != "spec";
  const auto earlier = find_earlier_job(invocation, invocation.operands.front(), needs_code);
  // Elsewhere an operand is the new job's name.
  invocation.operands.clear();

  Notices about_settings;
  take_recorded_settings(invocation, earlier, about_settings);
  const auto build = [&](Invocation&, const Backend* backend) {
    auto built = build_rerun_spec(invocation, backend, earlier);
    built.notices.add_all(about_settings);
    built.spec.name = choose_rerun_name(invocation, built.spec, earlier.status.name);
    warn_of_shared_job_dir(invocation, earlier, built);
    return built;
  };

  const auto& record = earlier.status.record;
  submit_or_print(invocation, {.build = build,
                               .waits = waits_if_asked(invocation),
                               .streams_logs = invocation.flags.is_on(kStreamLogs),
                               .code = &earlier.code,
                               .provenance = {.git = recorded_git(record),
                                              .rerun_of = earlier.status.name,
                                              .turned_off = record["turnedOff"].texts()}});
}

constexpr std::string_view kRerunExamples = R"(
# The same code and settings, with one more argument
train rerun ddp --stream-logs -- --lr 0.3
# A job of the target lab, on another target and under a name of your choice
train rerun ddp --from lab --target big --nodes 8 --name ddp-large)";

}  // namespace

Command rerun_command() {
  return {.name = "rerun",
          .summary = "Submit a new job with the code and settings of an earlier one",
          .examples = kRerunExamples,
          .operands = {{.name = "NAME", .kind = Operand::Kind::job}},
          .trailing_words = "ARGS",
          .flags = concatenate({submit_flags(), {&kFrom, &kName, &kReplica, &kTimestamps, &kPrefix}}),
          .help = Command::Help::like_submit,
          .run = run_rerun};
}

}  // namespace train::cli
