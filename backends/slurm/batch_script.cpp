#include "backends/slurm/batch_script.hpp"

#include <fmt/format.h>

#include "core/spec/replicas.hpp"
#include "core/storage/uri.hpp"

namespace train::slurm {
namespace {

constexpr std::string_view kJobScript =
#include "backends/slurm/job.sh.inc"
    ;
constexpr std::string_view kOwnScriptFunctions =
#include "backends/slurm/own_script.sh.inc"
    ;

// sbatch refuses a script with a CRLF, so the quotes are closed between the two.
std::string script_word(std::string_view word) { return replace_all(shell_quote(word), "\r\n", "\r''\n"); }

std::string script_words(Strings words) {
  for (auto& word : words) word = script_word(word);
  return join(words, " ");
}

std::string directive(const std::string& name, const std::string& value) {
  if (value.empty()) return fmt::format("#SBATCH --{}\n", name);
  if (only_alnum_or(value, "-_.,:/=@+")) return fmt::format("#SBATCH --{}={}\n", name, value);
  return fmt::format("#SBATCH --{}=\"{}\"\n", name, replace_all(replace_all(value, "\\", "\\\\"), "\"", "\\\""));
}

std::string header(const std::vector<Group>& groups) {
  Strings parts;
  for (const auto& group : groups) {
    auto& lines = parts.emplace_back();
    for (const auto& [name, value] : group.options) lines += directive(name, value);
  }
  return "#!/bin/sh\n" + join(parts, "#SBATCH hetjob\n");
}

std::string job_variables(const JobSpec& spec, const BatchJob& job) {
  int deciders = 0;
  for (const auto& [kind, role] : spec.roles) deciders += decides_success(spec, kind) ? role.replicas : 0;
  return fmt::format(
      "tj_folder={}\ntj_start_folder={}\ntj_replicas={} tj_deciders={} tj_max_restarts={} tj_time_limit={}\n",
      script_word(job.folder), script_word(job.start_folder), replica_count(spec), deciders, spec.max_restarts,
      spec.max_run_time ? std::to_string(spec.max_run_time->count()) : "");
}

std::string function(std::string_view name, const Strings& statements) {
  return fmt::format("{}() {{\n  {}\n}}\n", name, statements.empty() ? ":" : join(statements, "\n  "));
}

// A replica's role is the last that starts at or before its rank.
std::string naming_function(const JobSpec& spec) {
  Strings statements;
  for (const auto& [kind, role] : spec.roles) {
    statements.push_back(
        fmt::format(R"(if [ "$tj_rank" -ge {0} ]; then tj_replica={1}-$((tj_rank - {0})) tj_decides={2}; fi)",
                    first_rank(spec, kind), name_of(kind), decides_success(spec, kind) ? "yes" : ""));
  }
  return function("tj_name_replica", statements);
}

std::string start_function(const JobSpec& spec, RoleKind kind, const BatchJob& job) {
  const auto& start = job.roles.at(kind);
  Strings statements;
  if (calls_srun(spec)) statements.emplace_back("tj_note_process");
  if (!job.python_folder.empty()) statements.push_back(fmt::format("PATH={}:$PATH", script_word(job.python_folder)));
  for (const auto& [name, value] : start.variables)
    statements.push_back(fmt::format("export {}={}", name, script_word(value)));
  statements.push_back(fmt::format(
      "exec /bin/sh \"$tj_folder/launcher.sh\" --rank \"$tj_rank\" --hosts \"$tj_hosts\" --port \"$tj_port\" \\\n"
      "    --work \"$tj_folder/work/$tj_replica\" {} \\\n    -- {}",
      script_words(start.launcher_options), script_words(start.command)));
  return function("tj_start_" + name_of(kind), statements);
}

// Those that a script may trap, and the one in --signal=B:SIGNAL@SECONDS.
Strings signals_for_script(const Group& group) {
  Strings signals{"HUP", "USR1", "USR2"};
  for (const auto& [name, value] : group.options) {
    const auto signal = batch_signal(name, value);
    if (!signal.empty() && !contains(signals, signal)) signals.push_back(signal);
  }
  return signals;
}

Strings task_statements(const JobSpec& spec, const BatchJob& job) {
  constexpr std::string_view kTask = R"(/bin/sh "$tj_folder/job.sbatch" task "$@")";
  if (calls_srun(spec))
    return {fmt::format("{} &", kTask), "tj_attend_script $! " + script_words(signals_for_script(job.groups.front()))};

  const bool is_heterogeneous = job.groups.size() > 1;
  Strings parts;
  for (const auto& group : job.groups) {
    Strings words{"--kill-on-bad-exit=1", "--export=ALL", "--wait=0"};
    // Some releases do not pass it on from sbatch.
    if (group.size.millicpus > 0) words.push_back(fmt::format("--cpus-per-task={}", whole_cpus(group.size)));
    if (is_heterogeneous && group.size.memory_bytes > 0)
      words.push_back(fmt::format("--mem={}M", whole_mebibytes(group.size)));
    append(words, job.container.words);
    parts.push_back(fmt::format("{} {}", script_words(words), kTask));
  }
  const auto srun = "srun " + join(parts, " : \\\n    ");
  if (!is_heterogeneous) return {srun};
  // They describe one group, and srun would apply them to all.
  return {"unset SLURM_CPUS_PER_TASK SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU SLURM_MEM_PER_NODE", srun};
}

}  // namespace

std::string batch_script(const JobSpec& spec, const BatchJob& job) {
  auto script = header(job.groups) + job_variables(spec, job) + naming_function(spec);
  for (const auto& [kind, start] : job.roles) script += start_function(spec, kind, job);

  Strings preparations;
  if (!spec.job_dir.empty() && !is_remote(spec.job_dir))
    preparations.push_back("mkdir -p -- " + script_word(spec.job_dir) + " || return");
  if (!job.container.pull.empty()) preparations.push_back(job.container.pull);
  script += function("tj_prepare", preparations) + function("tj_start_tasks", task_statements(spec, job));
  if (calls_srun(spec)) script += kOwnScriptFunctions;
  return script + std::string(kJobScript);
}

JobSpec with_replicas_that_run(JobSpec spec) {
  if (!calls_srun(spec)) return spec;
  keep_first_replica(spec);
  return spec;
}

}  // namespace train::slurm
