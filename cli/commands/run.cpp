#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/commands/common/run_code.hpp"
#include "cli/commands/common/run_program.hpp"
#include "cli/commands/common/submission.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "cli/commands/common/waiting.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/os/paths.hpp"
#include "core/os/project_root.hpp"
#include "core/os/random.hpp"
#include "core/os/reach.hpp"

namespace train::cli {
namespace {

const Flag& flag_called(const Invocation& invocation, std::string_view name) {
  return invocation.flag_table.named(name);
}

std::string ways_to_run(const Strings& jobs) {
  constexpr std::string_view kWays = "use `train run FILE` or `train run -- COMMAND`";
  if (jobs.empty()) return fmt::format("{}; `train init` saves a project's scripts as jobs", kWays);
  return fmt::format("{}, or name one of the project's jobs: {}", kWays, join(jobs, ", "));
}

Error unknown_operand(const Invocation& invocation, const std::string& word, const Strings& jobs) {
  if (word.empty()) return usage_error("the name of the file or job is empty", "is a shell variable unset?");
  if (contains(word, "://")) {
    return usage_error("`train run` reads only local files", "download it first, with `train cp`");
  }
  if (invocation.command_line.has(kDryRun) && contains(kDryRun.choices, word)) {
    return usage_error(fmt::format("there is no file or job '{}'", word), "write --dry-run=" + word);
  }
  if (is_folder(word)) return usage_error(word + " is a folder", ways_to_run(jobs));

  auto candidates = jobs;
  for (const auto& name : list_folder(".")) {
    if (kind_by_extension(name)) candidates.push_back(name);
  }
  const auto meant = is_file(word + ".py") ? word + ".py" : nearest(word, candidates);
  const auto ways = ways_to_run(jobs);
  return usage_error(fmt::format("there is no file or job '{}'", word),
                     meant ? fmt::format("did you mean {}? Otherwise, {}", *meant, ways) : ways);
}

// Under a harmless name, a repository's link could have any of the user's files uploaded.
void refuse_link_out_of_project(const Invocation& invocation, const std::string& path) {
  const auto root = find_project_root(".");
  if (!root) return;
  const Reach reach(*root, invocation.flags.items(kAllowOutside));
  if (reach.is_link_out(path)) reach.require(path);
}

// From here on, it is as if the file had been given with --script or --config.
void take_file(Invocation& invocation, const std::string& path) {
  const bool is_script = kind_of_file(path) == FileKind::script;
  for (const auto& value : invocation.command_line) {
    const bool says_the_same =
        is_script ? value.flag->group == kProgramGroup && is_program_flag(*value.flag) : value.is(kConfig);
    if (!says_the_same) continue;
    throw usage_error(fmt::format("both {} and {} say what to run", path, value.flag->spelling()),
                      "keep one of the two");
  }
  const auto& flag = is_script ? flag_called(invocation, "script") : kConfig;
  invocation.command_line.add({.flag = &flag, .items = {path}, .location = path});
}

void take_job(Invocation& invocation, const Targets& targets, const std::string& name) {
  invocation.job = targets.find_job(name);
  const auto command = run_command();
  for (const auto& value : invocation.job.flags) {
    if (!command.takes(*value.flag)) throw usage_error("`train run` does not take this flag").at(value.location);
  }
  if (is_file(name)) {
    invocation.terminal.note(
        fmt::format("running the project's job {}; to run the file of that name, use ./{}", name, shell_quote(name)));
  }
}

// The operand is not the job's name, as that of `submit` is, so it is used up here.
void take_operand(Invocation& invocation, const Targets& targets) {
  const auto word = invocation.operands.front();
  invocation.operands.clear();

  const auto jobs = targets.job_names();
  if (contains(jobs, word)) {
    take_job(invocation, targets, word);
  } else if (word == "-" || (path_exists(word) && !is_folder(word))) {
    take_file(invocation, word);
  } else {
    throw unknown_operand(invocation, word, jobs);
  }
}

// A target's image alone does not count: its entrypoint is rarely what someone who forgot the program wants to start.
void require_something_to_run(const Invocation& invocation, const Targets& targets) {
  const auto& words = invocation.program_args;
  const bool has_command = words && !words->empty() && !words->front().starts_with('-');
  const auto says_what_runs = [](const FlagValue& value) { return is_program_flag(*value.flag) || value.is(kConfig); };
  const bool has_entrypoint = names_image(invocation.command_line) || names_image(invocation.job.flags);
  if (has_command || has_entrypoint || std::ranges::any_of(invocation.flags, says_what_runs)) return;

  if (invocation.job.name.empty()) throw usage_error("nothing to run", ways_to_run(targets.job_names()));
  throw usage_error(fmt::format("job {} does not say what to run", invocation.job.name),
                    "give it a script, module-name, command or shell, or add a command after --");
}

void require_backend(const Invocation& invocation) {
  const auto dry_run = invocation.flags.get(kDryRun);
  if (dry_run != "spec" && dry_run != "files") chosen_backend(invocation);
}

// Hints such as `train cancel NAME` repeat the command line's flags that say where the job is. They must also lead
// there when it was the project's job that said so, or a file that only `run` reads.
void spell_out_destination(Invocation& invocation) {
  auto& typed = invocation.command_line;
  const auto& job = invocation.job.flags;
  const auto spell_out = [&](const Flag& flag, const std::string& text) {
    if (!typed.has(flag) && !text.empty()) typed.add({.flag = &flag, .items = {text}, .location = flag.spelling()});
  };

  const bool is_file_above_and_outside_git =
      !invocation.project_file.empty() && !path_exists(kProjectFile) && !repository_root(".");
  if (job.has(kTarget) || is_file_above_and_outside_git) spell_out(kTarget, invocation.target.name);
  if (job.has(kBackend)) spell_out(kBackend, invocation.backend);
  for (const auto& value : job) {
    const bool is_setting = value.flag->locates && !value.is(kTarget) && !value.is(kBackend);
    if (is_setting && !typed.has(*value.flag)) typed.add(value);
  }
}

std::string choose_run_name(const Invocation& invocation, const JobSpec& spec) {
  const auto& display_name = flag_called(invocation, "display-name");
  for (const auto* layer : {&invocation.command_line, &invocation.job.flags}) {
    if (layer->has(kName) && layer->has(display_name)) {
      throw usage_error("the job is named twice, with --name and with --display-name", "keep one of the two");
    }
    if (layer->has(kName)) return layer->get(kName);
    if (layer->has(display_name)) return layer->get(display_name);
  }

  // A config's name gets a suffix too, or a second run would only attach to the first.
  auto title = invocation.job.name.empty() ? spec.name : invocation.job.name;
  if (title.empty()) title = program_title(spec);
  // A dry run's output must not change from one run to the next.
  if (invocation.flags.has(kDryRun)) return name_stem(title);
  return name_stem(title) + "-" + random_hex(kNameSuffixDigits);
}

void keep_logs_by_default(const Invocation& invocation, JobSpec& spec) {
  if (invocation.flags.has(flag_called(invocation, "keep-logs")) || invocation.backend.empty()) return;
  const auto& backend = chosen_backend(invocation);
  if (!supports(backend.info().capabilities, Feature::kept_logs)) return;
  // On this machine the log lasts as long as the job does, so a missing job dir is not worth a word.
  if (&backend == &local_backend() && spec.job_dir.empty()) return;
  spec.keeps_logs = true;
}

BuiltSpec build_run_spec(Invocation& invocation, const Backend* backend) {
  auto built = build_spec(invocation, backend, {.installs_source = true, .takes_command = true, .sends_project = true});
  const auto& program = built.spec.program;
  const auto& words = invocation.program_args;
  const bool first_word_is_script =
      program.kind == Program::Kind::script && words && !words->empty() && words->front() == program.words.front();
  if (first_word_is_script) refuse_link_out_of_project(invocation, program.words.front());

  add_project_code(invocation, built);
  keep_logs_by_default(invocation, built.spec);
  built.spec.name = choose_run_name(invocation, built.spec);
  return built;
}

// It waits unless the last flag that speaks of waiting says not to.
bool run_waits(const Invocation& invocation) {
  // A contradiction on the command line is refused later.
  const auto& typed = invocation.command_line;
  if (typed.is_on(kWait) || typed.is_on(kStreamLogs)) return true;

  bool waits = true;
  for (const auto& value : invocation.flags) {
    if (value.is(kAsync)) waits = !value.is_on();
    if (value.is(kWait)) waits = value.is_on();
  }
  return waits;
}

// Logs and the job's record never share stdout. The record gets it only if the command line asks with --format.
bool logs_take_stdout(const Invocation& invocation) {
  return !invocation.command_line.has(kFormat) || job_format(invocation, "").kind() == Format::Kind::none;
}

void run_in_project(Invocation& invocation) {
  const Targets targets(invocation.flag_table, Targets::Search::whole_project);
  const auto operand = invocation.operands.empty() ? "" : invocation.operands.front();
  if (!invocation.operands.empty()) take_operand(invocation, targets);
  invocation.set_destination(choose_destination(invocation.command_line, targets, invocation.job));
  // Only now are the target's flags known, which may allow it.
  if (!operand.empty() && invocation.job.name.empty()) refuse_link_out_of_project(invocation, operand);
  require_something_to_run(invocation, targets);
  require_backend(invocation);
  spell_out_destination(invocation);

  const bool waits = run_waits(invocation);
  const bool streams_logs = waits && invocation.flags.is_on(kStreamLogs, /*otherwise=*/true);
  if (streams_logs && logs_take_stdout(invocation)) invocation.log_stream = Stream::out;
  submit_or_print(invocation, {.build = build_run_spec,
                               .waits = waits,
                               .streams_logs = streams_logs,
                               .prints_job = invocation.log_stream != Stream::out});
}

constexpr std::string_view kRunExamples = R"(
# Any command, in a copy of the project
train run --backend local -- python train.py --lr 0.1
# A script, a notebook or a job file, on two nodes
train run train.py --target gpu --nodes 2 -- --lr 0.1
# A job from .train.yaml; these arguments are added to its own
train run finetune -- --lr 0.3)";

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "Run a command, script or saved job with the whole project, and stream its logs",
          .examples = kRunExamples,
          .operands = {{.name = "FILE|JOB", .optional = true}},
          .trailing_words = "COMMAND|ARGS",
          .flags = concatenate({submit_flags(), {&kName, &kReplica, &kTimestamps, &kPrefix}}),
          .help = Command::Help::everyday_flags_and_async,
          // The job that the operand names may choose the target.
          .uses_target = false,
          .run = run_in_project};
}

}  // namespace train::cli
