#include "backends/common/native/sbatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backends/common/native/sbatch_options.hpp"
#include "backends/common/native/script.hpp"
#include "backends/common/native/sizes.hpp"
#include "backends/common/native/slurm_stand_ins.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

constexpr std::string_view kModulesScript =
#include "backends/common/native/modules.sh.inc"
    ;

int divide_rounding_up(int total, int parts) { return (total + parts - 1) / parts; }

// MINUTES, MINUTES:SECONDS, HOURS:MINUTES:SECONDS, DAYS-HOURS, DAYS-HOURS:MINUTES or DAYS-HOURS:MINUTES:SECONDS.
// Zero for no limit.
Seconds parse_slurm_time(const std::string& text) {
  if (contains({"infinite", "unlimited", "-1"}, lower(text))) return Seconds(0);
  const auto days_and_rest = split_once(text, "-");
  auto parts = split(days_and_rest ? days_and_rest->second : text, ":");
  if (!days_and_rest && parts.size() < 3) parts.insert(parts.begin(), "0");
  parts.insert(parts.begin(), days_and_rest ? days_and_rest->first : "0");

  constexpr std::array<std::int64_t, 4> kSecondsIn{86'400, 3600, 60, 1};
  constexpr std::int64_t kLargestPart = 20'000;
  const auto is_number = [](const std::string& part) { return !part.empty() && std::ranges::all_of(part, is_digit); };
  if (parts.size() > kSecondsIn.size() || !std::ranges::all_of(parts, is_number)) {
    throw usage_error(fmt::format("'{}' is not a time limit", text), "write it like 90, 12:00:00 or 2-00:00:00");
  }
  Seconds total{0};
  for (std::size_t index = 0; index < parts.size(); ++index) {
    total += Seconds(parse_integer(parts[index], 0, kLargestPart * (index == 0 ? 1 : 50)) * kSecondsIn.at(index));
  }
  return total;
}

std::int64_t parse_slurm_memory(const std::string& text) { return text == "0" ? 0 : parse_binary_size(text, "M"); }

// The script without its comments, which include its #SBATCH lines.
std::string commands_in(const std::string& script) {
  auto lines = split(script, "\n");
  std::erase_if(lines, [](const std::string& line) { return trim(line).starts_with('#'); });
  return join(lines, "\n");
}

// From its first command on.
std::string without_header(const std::string& script) {
  auto lines = split(script, "\n");
  const auto is_command = [](const std::string& line) { return !trim(line).empty() && !trim(line).starts_with('#'); };
  lines.erase(lines.begin(), std::ranges::find_if(lines, is_command));
  return trim(join(lines, "\n"));
}

bool runs_command(const std::string& commands, std::string_view name) {
  const auto continues_word = [](char c) { return is_alnum(c) || c == '_' || c == '-' || c == '.'; };
  for (auto at = commands.find(name); at != std::string::npos; at = commands.find(name, at + 1)) {
    const auto end = at + name.size();
    const bool starts_word = at == 0 || !continues_word(commands[at - 1]);
    if (starts_word && (end == commands.size() || !continues_word(commands[end]))) return true;
  }
  return false;
}

Strings dashed_option_names() {
  auto names = sbatch_option_names();
  for (auto& name : names) name.insert(0, "--");
  return names;
}

class SbatchReader {
 public:
  SbatchReader(const NativeFile& file, const NativeRequest& request)
      : file_(file),
        options_(parse_sbatch_options(file.text, file.name)),
        whole_(file.field(options_)),
        fields_(native_fields(whole_, dashed_option_names())),
        commands_(commands_in(file.text)),
        import_(request, /*is_at_home=*/request.goes_to("slurm")) {}

  NativeJob read() {
    refuse_what_is_no_single_job();
    spec_.name = Path(file_.name).stem();
    fields_.read("--job-name", spec_.name);
    if (const auto field = fields_["--export"]) read_export(*field);
    if (import_.is_at_home()) return read_for_slurm();

    if (const auto field = fields_["--time"]) {
      const auto limit = field->parsed(parse_slurm_time);
      if (limit > Seconds(0)) spec_.max_run_time = limit;
    }
    // Pyxis separates the registry with a #.
    if (const auto field = fields_["--container-image"]) read_image(*field);

    read_layout();
    import_.set_nodes(nodes_, read_size());
    find_code();
    spec_.program = program();
    report_unused();
    return std::move(import_.job);
  }

 private:
  // Slurm itself gets the options, and the script runs once, with the real srun.
  NativeJob read_for_slurm() {
    import_.set_nodes(1);
    find_code();
    Prelude prelude;
    prelude.set("SLURM_SUBMIT_DIR", "$PWD");
    prelude.add("unset RANK WORLD_SIZE MASTER_ADDR MASTER_PORT TF_CONFIG CLUSTER_SPEC");
    // Defining `module` in vain does no harm, and a file that the script sources may call it too.
    const auto is_run = [&](const char* name) { return runs_command(commands_, name); };
    if (std::ranges::any_of(std::array{"module", "ml", "source", "."}, is_run)) prelude.add(kModulesScript);
    spec_.program = program_with(prelude);

    report_own_options();
    if (import_.request().has_overlay)
      throw whole_.error("the script's options are the job's overlay, so it cannot have an --overlay",
                         "use --sbatch-option");
    spec_.overlay.set("callsSrun", true);
    for (const auto& field : fields_.unread()) {
      spec_.overlay.set(field.key(),
                        field.text() == "yes" && !takes_value(field.key()) ? Value(true) : Value(field.text()));
    }
    if (const auto nodes = import_.request().nodes) spec_.overlay.set("--nodes", std::to_string(*nodes));
    return std::move(import_.job);
  }

  void refuse_what_is_no_single_job() const {
    if (const auto field = fields_["--array"]; field && !import_.given().env.contains("SLURM_ARRAY_TASK_ID")) {
      throw field->error("an array is many jobs, and train runs one",
                         "submit one job for each index, with --env SLURM_ARRAY_TASK_ID=N");
    }
    if (const auto field = fields_["--wrap"])
      throw field->error("the script would not run", "put the command in the script");
    if (trim(commands_).empty()) throw whole_.error("the script has no commands");
    if (import_.is_at_home()) return;

    if (const auto field = fields_["--dependency"]) {
      throw field->error("a job cannot wait for another", "remove this line, and run `train wait` before the submit");
    }
    int number = 0;
    for (const auto& line : split(file_.text, "\n")) {
      ++number;
      if (!starts_mpi(line) && !contains(cut(line, "#").first, "--mpi=pmi")) continue;
      Value place = line;
      place.set_line(number);
      throw mpi_error(file_.field(place), "this script");
    }
  }

  void read_export(const Field& field) {
    for (const auto& item : split(field.text(), ",")) {
      if (const auto variable = split_once(item, "=")) {
        import_.add_variable(field, variable->first, variable->second, spec_.env);
      } else if (upper(item) == "ALL") {
        if (!import_.runs_here() && !import_.is_at_home())
          import_.ignore(field, "a job gets only the variables of --env and --secret");
      } else if (upper(item) != "NONE" && upper(item) != "NIL") {
        if (const auto value = environment(item)) import_.add_variable(field, item, *value, spec_.env);
      }
    }
  }

  void read_image(const Field& field) {
    const auto image = replace_all(replace_all(field.text(), "docker://", ""), "#", "/");
    if (image.ends_with(".sqsh")) {
      import_.ignore(field, "it is a file; --image names an image in a registry");
    } else {
      spec_.image = image;
    }
  }

  void read_layout() {
    const int tasks = count_under(fields_, "--ntasks", 1, 0);
    tasks_per_node_ = count_under(fields_, "--ntasks-per-node", 1, 0);
    if (const auto field = fields_["--nodes"]) {
      // MIN-MAX
      nodes_ = field->parsed([](const std::string& text) {
        return static_cast<int>(parse_integer(cut(text, "-").first, 1, kMaxReplicas));
      });
    } else if (tasks > 0 && tasks_per_node_ > 0) {
      nodes_ = divide_rounding_up(tasks, tasks_per_node_);
    }
    if (tasks_per_node_ == 0) tasks_per_node_ = std::max(1, divide_rounding_up(tasks, nodes_));
    tasks_ = tasks > 0 ? tasks : nodes_ * tasks_per_node_;
    if (tasks_ > nodes_ * tasks_per_node_) throw whole_.error("--ntasks is more than --nodes times --ntasks-per-node");
    nodes_for_sizes_ = nodes_;

    const auto nodes_of_flag = import_.request().nodes;
    if (nodes_of_flag && *nodes_of_flag != nodes_) {
      nodes_ = *nodes_of_flag;
      tasks_ = nodes_ * tasks_per_node_;
    }
    if (nodes_ == 1) return;
    if (nodes_of_flag || runs_command(commands_, "srun")) {
      import_.job.notices.note("every replica runs the whole script, and its srun starts only that replica's tasks");
      warn_of_values_that_differ();
    } else {
      import_.ignore(fields_["--nodes"].value_or(whole_),
                     fmt::format("without srun, the script runs on one node; if another script calls srun, give "
                                 "--nodes {}",
                                 nodes_));
      nodes_ = 1;
      tasks_ = std::min(tasks_, tasks_per_node_);
    }
  }

  // Slurm would draw a random port once, and tell it to all nodes.
  void warn_of_values_that_differ() {
    int number = 0;
    for (const auto& line : split(file_.text, "\n")) {
      ++number;
      const auto assignment = split_assignment(line);
      const auto is_used = [&](const char* word) { return runs_command(assignment->value, word); };
      if (!assignment || std::ranges::none_of(std::array{"shuf", "RANDOM", "date", "uuidgen", "socket"}, is_used))
        continue;
      import_.job.notices.warn(
          fmt::format("{}:{}: each replica gets its own {}; if they must agree, make it from $SLURM_JOB_ID", file_.name,
                      number, assignment->name));
    }
  }

  // [TYPE:]COUNT
  Accelerator parse_gpus(const Field& field, const std::string& text) {
    auto parts = split(text, ":");
    const auto count = to_integer(parts.back());
    if (count) parts.pop_back();
    if (count.value_or(1) < 0 || count.value_or(1) > kMaxReplicas || parts.size() > 1) {
      throw field.error(fmt::format("'{}' is not a number of GPUs", text), "write it like 2 or a100:2");
    }
    return {.type = parts.empty() || parts[0].empty() ? "" : known_gpu_type(field, parts[0], import_),
            .count = static_cast<int>(count.value_or(1))};
  }

  Accelerator read_gpus() {
    Accelerator gpus;
    if (const auto field = fields_["--gpus"]) {
      gpus = parse_gpus(*field, field->text());
      gpus.count = divide_rounding_up(gpus.count, nodes_for_sizes_);
    }
    if (const auto field = fields_["--gpus-per-task"]) {
      gpus = parse_gpus(*field, field->text());
      gpus_per_task_ = gpus.count;
      gpus.count *= tasks_per_node_;
    }
    if (const auto field = fields_["--gres"]) {
      for (const auto& resource : split(field->text(), ",")) {
        const auto [name, amount] = cut(resource, ":");
        if (name == "gpu") {
          gpus = parse_gpus(*field, amount);
        } else {
          import_.ignore(*field, fmt::format("of the generic resources train knows only gpu, not {}", name));
        }
      }
    }
    if (const auto field = fields_["--gpus-per-node"]) gpus = parse_gpus(*field, field->text());
    return gpus.count > 0 ? gpus : Accelerator();
  }

  Size read_size() {
    Size size{.accelerator = read_gpus()};
    gpus_ = import_.request().gpus.value_or(size.accelerator.count);
    if (const auto field = fields_["--ntasks-per-gpu"]) {
      if (gpus_ == 0) throw field->error("the job has no GPUs, and so no tasks");
      tasks_per_node_ = std::min(field->integer(1, kMaxReplicas) * gpus_, kMaxReplicas);
      tasks_ = nodes_ * tasks_per_node_;
    }
    cpus_per_task_ = count_under(fields_, "--cpus-per-task", 1, 0);
    std::int64_t cpus = std::int64_t{cpus_per_task_} * tasks_per_node_;
    // Slurm gives each task a CPU, unless the job has the whole node.
    if (cpus == 0 && tasks_per_node_ > 1 && !options_.has("--exclusive") && !import_.runs_here())
      cpus = tasks_per_node_;
    if (const auto field = fields_["--cpus-per-gpu"]) cpus = std::int64_t{field->integer(1, kMaxReplicas)} * gpus_;
    size.millicpus = cpus * kMillicpusPerCpu;
    cpus_ = static_cast<int>(std::max<std::int64_t>(cpus, tasks_per_node_));

    const auto read_memory = [&](const char* option, std::int64_t times) {
      const auto field = fields_[option];
      if (!field) return;
      const auto bytes = field->parsed(parse_slurm_memory);
      if (bytes == 0 || times == 0) import_.ignore(*field, "it names no amount; give --memory");
      if (__builtin_mul_overflow(bytes, times, &size.memory_bytes)) throw field->error("that is too much memory");
    };
    read_memory("--mem-per-gpu", gpus_);
    read_memory("--mem-per-cpu", cpus_);
    read_memory("--mem", 1);
    return size;
  }

  void find_code() {
    import_.job.needs_project = true;
    if (import_.sends_code() || import_.runs_here() || import_.is_at_home()) return;
    import_.job.notices.warn(
        fmt::format("{} ran in the folder that it was submitted from, which is not sent; give --source FOLDER, or use "
                    "`train run`",
                    file_.name));
  }

  // The shell of the first line, with the options that it has there.
  [[nodiscard]] Strings shell() const {
    const auto first_line = cut(file_.text, "\n").first;
    if (!first_line.starts_with("#!")) return {"bash"};
    auto words = split(trim(first_line.substr(2)), " ");
    std::erase(words, "");
    if (words.size() > 1 && base_name(words.front()) == "env") words.erase(words.begin());
    // A login shell would set PATH anew, and lose the job's packages. On its own cluster it brings the modules.
    std::erase_if(
        words, [&](const std::string& word) { return !import_.is_at_home() && (word == "-l" || word == "--login"); });

    if (words.empty() || !contains({"bash", "sh", "dash", "ksh", "zsh"}, base_name(words.front()))) {
      throw whole_.error("the script is not for sh or bash", "run it with --script, and give its options as flags");
    }
    words.front() = base_name(words.front());
    return words;
  }

  Program program() {
    const auto prelude = slurm_stand_ins({.nodes = nodes_,
                                          .tasks = tasks_,
                                          .tasks_per_node = tasks_per_node_,
                                          .cpus_per_task = cpus_per_task_,
                                          .cpus_per_node = cpus_,
                                          .gpus_per_task = gpus_ > 0 ? gpus_per_task_ : 0,
                                          .gpus_per_node = gpus_});
    // Within a line, "ml" is more often the name of an environment or a folder.
    if (runs_command(commands_, "module") || contains("\n" + commands_, "\nml ")) {
      import_.job.notices.warn(
          "the script may load modules, which only its cluster has; give an --image, or "
          "--requirements, with that software");
    }
    return program_with(prelude);
  }

  Program program_with(const Prelude& prelude) {
    const auto commands = import_.without_credentials(whole_, without_header(file_.text));
    auto words = shell();
    append(words, {"-c", prelude.text() + import_.with_arguments(whole_, commands), base_name(file_.name)});
    return {Program::Kind::command, std::move(words)};
  }

  // Those that train sets by itself.
  void report_own_options() {
    for (const auto* option : {"--output", "--error", "--open-mode"}) {
      if (const auto field = fields_[option]) import_.ignore(*field, "`train logs` prints the job's output");
    }
    if (const auto field = fields_["--chdir"])
      import_.ignore(*field, "the job starts in its code; --source names that");
    for (const int line : late_sbatch_lines(file_.text)) {
      import_.job.notices.ignored(
          fmt::format("{}:{} is ignored, as it is by Slurm: it follows a command", file_.name, line));
    }
  }

  void report_unused() {
    report_own_options();
    for (const auto* option : {"--partition", "--account", "--qos", "--constraint", "--reservation"}) {
      if (const auto field = fields_[option]) import_.ignore(*field, "the target says where a job runs");
    }
    import_.ignore_unread(fields_);
  }

  const NativeFile& file_;
  Value options_;
  Field whole_;
  Fields fields_;
  std::string commands_;
  JobImport import_;
  JobSpec& spec_ = import_.spec;

  int nodes_ = 1;
  // As many as the script asks for, even if it uses only one.
  int nodes_for_sizes_ = 1;
  int tasks_ = 1;
  int tasks_per_node_ = 1;
  int cpus_per_task_ = 0;
  int cpus_ = 0;
  int gpus_ = 0;
  int gpus_per_task_ = 0;
};

}  // namespace

bool is_sbatch_script(const std::string& name, const std::string& text) {
  return name.ends_with(".sbatch") || name.ends_with(".slurm") || has_sbatch_options(text);
}

NativeJob read_sbatch_script(const NativeFile& file, const NativeRequest& request) {
  return SbatchReader(file, request).read();
}

}  // namespace train
