#include "backends/vertex/container.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/image.hpp"
#include "backends/common/staging.hpp"
#include "backends/vertex/dollars.hpp"
#include "backends/vertex/limits.hpp"
#include "backends/vertex/mounts.hpp"
#include "backends/vertex/tuning.hpp"
#include "core/base/error.hpp"
#include "core/catalog/provider.hpp"
#include "core/launcher/frameworks.hpp"
#include "core/launcher/launcher.hpp"

namespace train::vertex {
namespace {

Strings words_after(const Strings& words, std::size_t count) {
  return {words.begin() + static_cast<std::ptrdiff_t>(count), words.end()};
}

// The variables of a container that gets them from Vertex alone.
List container_variables(const StringMap& variables, Notices& notices) {
  List env;
  Strings empty_names;
  for (const auto& [name, value] : variables) {
    if (value.empty()) {
      empty_names.push_back(name);
      continue;
    }
    if (contains(value, "$$")) notices.warn(fmt::format("Vertex may turn $$ into $ in the variable {}", name));
    env.push_back(Map{{"name", name}, {"value", escape_references(value)}});
    if (env.size() > kMaxVariables) {
      throw usage_error(fmt::format("a Vertex worker pool can have at most {} variables", kMaxVariables),
                        "send some with --file");
    }
  }

  if (!empty_names.empty()) {
    const bool is_one = empty_names.size() == 1;
    notices.ignored(
        fmt::format("Vertex refuses an empty variable, so {} {} not set; give {} a value, or start the "
                    "program with --shell",
                    join_first(empty_names), is_one ? "is" : "are", is_one ? "it" : "each"));
  }
  return env;
}

bool any_may_be_rewritten(const Strings& words, const StringMap& variables) {
  return std::ranges::any_of(words, [&](const std::string& word) { return may_be_rewritten(word, variables); });
}

// Takes the variables that Vertex would refuse or might change out of `variables`, and gives the lines that set them.
std::string take_fragile_variables(StringMap& variables) {
  const auto is_fragile = [](const auto& variable) {
    return variable.second.empty() || contains(variable.second, "$$");
  };

  std::string lines;
  for (const auto& variable : variables) {
    if (!is_fragile(variable)) continue;
    lines += fmt::format("export {}={}\n", variable.first, quote_without_references(variable.second));
  }
  std::erase_if(variables, is_fragile);
  return lines;
}

// The command that gives a script these arguments.
std::string set_arguments(const Strings& words) {
  std::string line = "set --";
  for (const auto& word : words) line += " " + quote_without_references(word);
  return line;
}

// Vertex can install packages by itself, but only from buckets, and only into Google's own images.
bool vertex_can_install(const Job& job) {
  const auto& code = job.spec.code;
  const auto is_in_bucket = [](const std::string& uri) { return uri.starts_with("gs://"); };
  const bool has_only_bucket_packages = !code.packages.empty() && std::ranges::all_of(code.packages, is_in_bucket) &&
                                        !job.archive && code.setup.empty() && code.extra_requirements.empty();
  return job.spec.image_installs_packages && has_only_bucket_packages;
}

// A reduction server runs Google's own program, so it gets no code, no launcher and none of train's variables.
Value reduction_server_container(const JobSpec& spec, Notices& notices) {
  const auto& role = spec.roles.at(RoleKind::ps);
  Value result = Map{{"imageUri", role.image}};
  if (role.program && role.program->kind == Program::Kind::command) result.set("command", role.program->words);
  result.set_unless_empty("args", role.args.value_or(Strings()));

  auto variables = role.env;
  variables.insert(spec.env.begin(), spec.env.end());
  result.set_unless_empty("env", container_variables(variables, notices));
  return result;
}

// A job is started as gcloud would start it wherever that is enough, and through the launcher otherwise.
class ContainerRenderer {
 public:
  ContainerRenderer(const Job& job, const JobSpec& spec, const Pool& pool, Notices& notices)
      : job_(job), spec_(spec), pool_(pool), program_(program_of(spec, pool.role)), notices_(notices) {}

  [[nodiscard]] bool is_python_package() const {
    return vertex_can_install(job_) && program_.kind == Program::Kind::module && !needs_framework_variables();
  }

  Value python_package_spec() {
    constexpr std::size_t kWordsBeforeArguments = 3;  // python -m MODULE
    Value result =
        Map{{"executorImageUri", image()}, {"packageUris", spec_.code.packages}, {"pythonModule", program_.words[0]}};
    add_plain_arguments(result, kWordsBeforeArguments);
    return result;
  }

  Value container_spec() {
    Value result = Map{{"imageUri", image()}};
    if (uses_launcher()) {
      add_launcher(result);
    } else {
      result.set_unless_empty("command", program_.words);
      add_plain_arguments(result, program_.words.size());
    }
    return result;
  }

 private:
  // Otherwise Vertex's own TF_CONFIG and RANK are right, and the program gets them as it would from gcloud.
  [[nodiscard]] bool needs_framework_variables() const {
    return spec_.framework != Framework::none || spec_.tf_master || !spec_.roles.contains(RoleKind::chief) ||
           processes_per_node(spec_, job_.bundle, pool_.role) > 0;
  }

  [[nodiscard]] bool uses_launcher() const {
    if (program_.is_entrypoint() || is_python_package()) return false;
    if (program_.kind != Program::Kind::command) return true;
    return needs_preparation(spec_, job_.bundle) || needs_framework_variables() || collects_metrics(spec_, job_.bundle);
  }

  [[nodiscard]] const std::string& image() const {
    const auto& name = require_image(spec_, pool_.role, "a Vertex job");
    return name;
  }

  [[nodiscard]] Strings command_line() const {
    return program_command(spec_, job_.bundle, pool_.role, default_python(spec_));
  }

  // It is then the last argument, to which Vertex adds a trial's parameters.
  [[nodiscard]] bool passes_job_dir_to_trials() const {
    const auto words = command_line();
    return can_tune(job_) && words.size() > 1 && words[words.size() - 2] == "--job-dir" &&
           words.back() == spec_.job_dir;
  }

  // The arguments are sent as gcloud sends them, so whatever Vertex does to them is the same for both.
  void add_plain_arguments(Value& task, std::size_t words_before_arguments) {
    auto env = variables();
    add_pool_variables(env);
    if (any_may_be_rewritten(command_line(), env)) {
      notices_.note("Vertex may replace $(NAME) and $$ in the arguments; with --shell they arrive as they are");
    }
    auto arguments = words_after(command_line(), words_before_arguments);
    if (passes_job_dir_to_trials()) {
      arguments.back() = fmt::format("{}/$({})", trim_trailing(arguments.back(), '/'), kTrialIdVariable);
      notices_.note(fmt::format("each trial gets its own --job-dir only if Vertex fills in $({})", kTrialIdVariable));
    }
    task.set_unless_empty("args", arguments);
    task.set("env", container_variables(env, notices_));
  }

  // The script is sent in the request, so that a job with no code needs no bucket.
  // It also carries the variables and arguments that Vertex would not pass on as they are.
  void add_launcher(Value& container) {
    auto options = launcher_arguments();
    auto arguments = command_line();
    auto env = variables();
    const bool words_are_fragile = any_may_be_rewritten(options, env) || any_may_be_rewritten(arguments, env);

    auto preamble = take_fragile_variables(env);
    const auto trial_folder = fmt::format("/\"${}\"", kTrialIdVariable);
    if (can_tune(job_) && !spec_.job_dir.empty()) preamble += "TRAIN_JOB_DIR=${TRAIN_JOB_DIR%/}" + trial_folder + "\n";
    if (words_are_fragile || passes_job_dir_to_trials()) {
      append(options, arguments);
      if (passes_job_dir_to_trials()) options.back() = trim_trailing(options.back(), '/');
      preamble += set_arguments(options) + (passes_job_dir_to_trials() ? trial_folder : "") +
                  (can_tune(job_) ? " \"$@\"\n" : "\n");
      options.clear();
      arguments.clear();
    }

    // Vertex sets TF_CONFIG only in a job with several replicas.
    const LauncherFeatures features{
        .supervises = true, .reads_tf_config = replica_count(spec_) > 1, .relays_output = true};
    const auto [shebang, statements] = cut(launcher_script(spec_, job_.bundle, features), "\n");
    // "launcher" is the script's $0.
    Strings command{"/bin/sh", "-c", shebang + "\n" + preamble + statements, "launcher"};
    append(command, options);
    container.set("command", command);
    container.set_unless_empty("args", arguments);
    container.set("env", container_variables(env, notices_));
  }

  [[nodiscard]] Strings launcher_arguments() const {
    Strings command;
    if (replica_count(spec_) > 1) {
      append(command, {"--place", "tf-config"});
      // Vertex's own has more in it: the job, the open ports and the reduction servers.
      if (names_worker_pools(spec_)) append(command, {"--keep", kClusterSpecVariable});
    } else {
      append(command, {"--hosts", fmt::format("127.0.0.1:{}", kTensorFlowPort)});
    }

    if (job_.archive) {
      append(command, {"--code", gcs_path(code_location(job_, ""), "code"), "--digest", job_.archive->digest});
    }
    for (const auto& [name, location] : job_.bundle.remote_files) {
      append(command, {"--from", gcs_path(parse_uri(location), "a package"), "--fetch", name});
    }
    append(command, launcher_options(spec_, job_.bundle, pool_.role, default_python(spec_)));

    // The hosts of a TPU slice count as one replica, so each would be told that it is alone.
    const bool replica_has_several_hosts = spec_.tpu && replica_count(job_.spec) > replica_count(spec_);
    if (replica_has_several_hosts) {
      for (const auto& name : framework_variable_names()) append(command, {"--keep", name});
    }

    command.emplace_back("--");
    return command;
  }

  // Without the launcher, a replica can be told only what it shares with the rest of its pool.
  void add_pool_variables(StringMap& variables) {
    variables.emplace("TRAIN_ROLE", name_of(pool_.role));
    variables.emplace("TRAIN_WORLD_SIZE", std::to_string(replica_count(spec_)));
    if (pool_.replicas == 1) {
      variables.emplace("TRAIN_INDEX", std::to_string(pool_.first_rank - first_rank(spec_, pool_.role)));
      variables.emplace("TRAIN_RANK", std::to_string(pool_.first_rank));
    } else {
      notices_.note(
          fmt::format("{} replicas find their index in Vertex's TF_CONFIG; TRAIN_INDEX and TRAIN_RANK require "
                      "--framework and a named program",
                      name_of(pool_.role)));
    }

    if (spec_.tf_master && replica_count(spec_) > 1) {
      notices_.warn(
          "Vertex's TF_CONFIG says chief, not master, and train cannot change that for an image's own entrypoint");
    }
  }

  [[nodiscard]] StringMap variables() const {
    auto all = role_variables(spec_, pool_.role);
    std::erase_if(all, [&](const auto& variable) {
      const auto& [name, value] = variable;
      // Vertex requires a value, and sets the output variables itself.
      const bool is_unwanted = value.empty() || output_variables().contains(name);
      return is_unwanted && !is_set_by_user(spec_, pool_.role, name);
    });
    return all;
  }

  const Job& job_;
  const JobSpec& spec_;
  const Pool& pool_;
  const Program& program_;
  Notices& notices_;
};

Job without_packages(Job job) {
  job.spec.code.packages.clear();
  job.bundle.packages.clear();
  job.bundle.remote_files.clear();
  return job;
}

}  // namespace

void add_container(Value& pool_spec, const Job& job, const JobSpec& spec, const Pool& pool, Notices& notices) {
  if (is_reduction_server(spec, pool.role)) {
    pool_spec.set("containerSpec", reduction_server_container(spec, notices));
    return;
  }

  // A job's packages are for the pools that run a module in an executor image. Another pool is a container as it is.
  const auto kind = program_of(spec, pool.role).kind;
  const bool is_container = kind == Program::Kind::command || kind == Program::Kind::entrypoint;
  if (is_container && vertex_can_install(job)) {
    auto plain_spec = spec;
    plain_spec.code.packages.clear();
    add_container(pool_spec, without_packages(job), plain_spec, pool, notices);
    return;
  }

  const auto ranked_spec = without_reduction_servers(spec);
  auto ranked_pool = pool;
  ranked_pool.first_rank -= first_rank(spec, pool.role) - first_rank(ranked_spec, pool.role);

  ContainerRenderer renderer(job, ranked_spec, ranked_pool, notices);
  if (renderer.is_python_package()) {
    pool_spec.set("pythonPackageSpec", renderer.python_package_spec());
  } else {
    pool_spec.set("containerSpec", renderer.container_spec());
  }
}

}  // namespace train::vertex
