#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/commands/common/run_program.hpp"
#include "cli/commands/common/submission.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "cli/commands/common/waiting.hpp"
#include "core/os/paths.hpp"
#include "core/os/random.hpp"

namespace train::cli {
namespace {

// A dry run's output must not change from one run to the next, so its default name is fixed.
std::string default_job_name(Invocation& invocation) {
  if (invocation.flags.has(kDryRun)) return "job";
  return fmt::format("job-{}-{}", format_time(invocation.context().clock.now(), "%Y%m%d-%H%M%S"), random_hex(4));
}

BuiltSpec build_submitted_spec(Invocation& invocation, const Backend* backend) {
  auto built = build_spec(invocation, backend);
  if (built.spec.name.empty() && invocation.operands.empty()) built.spec.name = default_job_name(invocation);
  const bool needs_suffix = built.native && built.native->name_is_prefix && built.spec.name == built.native->spec.name;
  if (needs_suffix && invocation.operands.empty() && !invocation.flags.has(kDryRun))
    built.spec.name += "-" + random_hex(6);
  return built;
}

// `train submit train.py` would start the image's entrypoint under that name, perhaps on costly machines.
void refuse_program_as_name(const Invocation& invocation) {
  if (invocation.operands.empty() || &invocation.dialect != &native_dialect()) return;
  const auto says_what_runs = [](const FlagValue& value) { return is_program_flag(*value.flag) || value.is(kConfig); };
  if (std::ranges::any_of(invocation.flags, says_what_runs)) return;

  const auto& name = invocation.operands[0];
  // With an --image, a plain name is meant as a name, even if a file happens to have it too.
  if (names_image(invocation.command_line) && !kind_by_extension(name)) return;

  const auto hint = fmt::format("to run it, use `train run {}`", shell_quote(name));
  if (is_file(name)) {
    throw usage_error(fmt::format("{} is a file, but `train submit` takes a name for the job", name), hint);
  }
  if (contains(Targets(invocation.flag_table).job_names(), name)) {
    throw usage_error(fmt::format("{} is a job in .train.yaml, but `train submit` takes a name for a new job", name),
                      hint);
  }
}

void run_submit(Invocation& invocation) {
  const auto dry_run = invocation.flags.get(kDryRun);
  const auto& operands = invocation.operands;
  if (dry_run == "client" && !operands.empty() && contains(kDryRun.choices, operands[0])) {
    invocation.terminal.warn(
        fmt::format("'{0}' is taken as the job's name; the mode is written --dry-run={0}", operands[0]));
  }
  refuse_program_as_name(invocation);

  submit_or_print(invocation, {.build = build_submitted_spec,
                               .waits = waits_if_asked(invocation),
                               .streams_logs = invocation.flags.is_on(kStreamLogs)});
}

constexpr std::string_view kSubmitExamples = R"(
# Three processes on this machine
train submit first --backend local --nodes 3 --script task.py --stream-logs
# Two GPU pods, from local source
train submit ddp --backend kubernetes --image pytorch/pytorch --framework pytorch \
  --nodes 2 --gpu t4:1 --package-path trainer --module-name trainer.task --wait -- --epochs 5)";

}  // namespace

Command submit_command() {
  return {.name = "submit",
          .summary = "Submit a training job",
          .examples = kSubmitExamples,
          .operands = {{.name = "NAME", .optional = true}},
          .trailing_words = "ARGS",
          .flags = concatenate({submit_flags(), {&kReplica, &kTimestamps, &kPrefix}}),
          .help = Command::Help::everyday_flags,
          .run = run_submit};
}

}  // namespace train::cli
