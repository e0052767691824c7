#include "backends/common/kubernetes/render/container.hpp"

#include <fmt/format.h>

#include "backends/common/image.hpp"
#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/job_secret.hpp"
#include "backends/common/kubernetes/render/placement.hpp"
#include "backends/common/kubernetes/render/start_line.hpp"
#include "backends/common/kubernetes/render/volumes.hpp"
#include "core/base/error.hpp"
#include "core/catalog/machines.hpp"
#include "core/spec/replicas.hpp"

namespace train::k8s {
namespace {

constexpr const char* kWorkFolder = "/train/work";
constexpr const char* kEntrypointHint = "name the program with --command, or give --no-chief";

// In a command, an argument or a variable, the kubelet expands $(NAME) and turns $$ into $.
std::string escape_dollars(std::string_view text) { return replace_all(text, "$", "$$"); }

Strings escape_dollars(Strings words) {
  for (auto& word : words) word = escape_dollars(word);
  return words;
}

Value plain_variable(const std::string& name, const std::string& value) {
  return Map{{"name", name}, {"value", value}};
}

Value field_variable(const std::string& name, const std::string& field_path) {
  return Map{{"name", name}, {"valueFrom", Map{{"fieldRef", Map{{"fieldPath", field_path}}}}}};
}

Value secret_variable(const std::string& name, const std::string& secret, const std::string& key) {
  return Map{{"name", name}, {"valueFrom", Map{{"secretKeyRef", Map{{"name", secret}, {"key", key}}}}}};
}

// The variables that every replica of `role` shares.
Value shared_variables(const JobSpec& spec, RoleKind role) {
  Value env;
  for (const auto& [name, value] : role_variables(spec, role)) env.push(plain_variable(name, escape_dollars(value)));
  for (const auto& [name, source] : spec.secrets) {
    if (source.from_caller()) {
      env.push(secret_variable(name, job_secret_name(spec), name));
    } else {
      env.push(secret_variable(name, source.secret, source.key));
    }
  }
  return env;
}

Strings escaped_program(const Job& job, RoleKind role) {
  return escape_dollars(program_command(job.spec, job.bundle, role, default_python(job.spec)));
}

// The launcher adds up its --rank options. Adds to `env` the variables that they refer to.
Strings rank_options(const Layout& layout, const PodGroup& group, Value& env) {
  Strings options;
  if (group.first_rank > 0) append(options, {"--rank", std::to_string(group.first_rank)});
  if (group.jobs > 1) {
    env.push(field_variable("TRAIN_JOB_INDEX", annotation_field(kJobSetIndex)));
    append(options, {"--rank", fmt::format("$(TRAIN_JOB_INDEX)*{}", group.pods)});
  }
  if (group.pods > 1) {
    env.push(field_variable("TRAIN_POD_INDEX", layout.index_field));
    append(options, {"--rank", "$(TRAIN_POD_INDEX)"});
  }
  return options;
}

std::string launcher_path() { return fmt::format("{}/{}", kLaunchFolder, kLauncherFile); }

void start_through_launcher(const PodInputs& inputs, const PodGroup& group, Value& container, Value& env) {
  const auto& spec = inputs.job.spec;

  Strings command{"/bin/sh", launcher_path(), "--work", kWorkFolder};
  append(command, rank_options(inputs.layout, group, env));
  append(command, address_options(spec, inputs.addresses));
  append(command, escape_dollars(inputs.code.launcher_options));
  append(command, escape_dollars(inputs.transfers.launcher_options));
  append(command, escape_dollars(launcher_options(spec, inputs.job.bundle, group.role, default_python(spec))));
  command.emplace_back("--");
  container.set("command", command);
  container.set("args", escaped_program(inputs.job, group.role));

  env.push(plain_variable(kStartLineVariable, kStartLine));
  for (const auto& [variable, location] : inputs.code.downloads) {
    env.push(secret_variable(variable, job_secret_name(spec), variable));
  }
}

void mount_launcher_volumes(const PodInputs& inputs, Value& container, Value& pod_template) {
  Value sources;
  for (const auto& name : inputs.code.config_maps) sources.push(Map{{"configMap", Map{{"name", name}}}});
  for (const auto& source : inputs.transfers.files) sources.push(source);
  mount_volume(container, pod_template, "train-launch", kLaunchFolder, Map{{"projected", Map{{"sources", sources}}}});
  mount_volume(container, pod_template, "train-work", kWorkFolder, Map{{"emptyDir", Map()}});
}

// A pod's place in its job, as text for its variables. Each is empty if it cannot be known without the launcher.
struct ReplicaPosition {
  std::string index_in_role;
  std::string rank;
};

// Adds to `env` the variable that the result refers to.
ReplicaPosition position_without_launcher(const PodInputs& inputs, const PodGroup& group, Value& env) {
  if (group.jobs > 1) return {};
  if (group.pods == 1) {
    const int index_in_role = group.first_rank - first_rank(inputs.job.spec, group.role);
    return {.index_in_role = std::to_string(index_in_role), .rank = std::to_string(group.first_rank)};
  }

  env.push(field_variable("TRAIN_INDEX", inputs.layout.index_field));
  const std::string index = "$(TRAIN_INDEX)";
  return {.index_in_role = index, .rank = group.first_rank == 0 ? index : ""};
}

void report_unknown_rank(const PodInputs& inputs, const PodGroup& group, Notices& notices) {
  const auto& spec = inputs.job.spec;
  // A Kubeflow operator or the TPU runtime gives the framework its rank, and TF_CONFIG needs only the index.
  const bool framework_finds_rank = *inputs.layout.kind != kJobSet || spec.tpu || sets_tf_config(spec);
  if (!framework_finds_rank) {
    throw usage_error(fmt::format("an image's own entrypoint cannot be told its rank in {} pods", group.pods),
                      kEntrypointHint);
  }
  notices.warn(fmt::format("an image's own entrypoint gets no TRAIN_RANK in {} pods here; --command would set it",
                           name_of(group.role)));
}

// Sets the variables that the launcher would otherwise set.
void add_replica_variables(const PodInputs& inputs, const PodGroup& group, Value& env, Notices& notices) {
  const auto& spec = inputs.job.spec;
  if (!has_one_role(spec, group)) {
    throw usage_error("an image's own entrypoint cannot be told its role here, because all roles share a pod template",
                      kEntrypointHint);
  }

  const auto position = position_without_launcher(inputs, group, env);
  if (position.rank.empty()) report_unknown_rank(inputs, group, notices);

  const auto variables = replica_variables(spec, inputs.addresses, group.role, position.index_in_role, position.rank);
  for (const auto& [name, value] : variables) {
    const bool is_already_set = !env.find("name", name).is_null();
    // JAX's variables are of no use without JAX_PROCESS_ID, so it gets all of them or none.
    const bool is_incomplete = position.rank.empty() && name.starts_with("JAX_");
    if (!is_already_set && !is_incomplete) env.push(plain_variable(name, value));
  }
}

void start_directly(const PodInputs& inputs, const PodGroup& group, Value& container, Value& env, Notices& notices) {
  const auto& spec = inputs.job.spec;
  add_replica_variables(inputs, group, env, notices);

  const char* key = program_of(spec, group.role).is_entrypoint() ? "args" : "command";
  container.set_unless_empty(key, escaped_program(inputs.job, group.role));
  if (spec.spot)
    notices.note("an entrypoint that exits 0 on SIGTERM counts as finished when its spot node is preempted");
}

Value container_resources(const Size& size) {
  const auto wanted = pod_resources(size);
  Value requests;
  Value limits;
  // No CPU limit: it would only throttle the pod while its node has time to spare.
  if (wanted.millicpus > 0) requests.set("cpu", format_millicpus(wanted.millicpus));
  if (wanted.memory_bytes > 0) {
    requests.set("memory", format_quantity(wanted.memory_bytes));
    limits.set("memory", format_quantity(wanted.memory_bytes));
  }
  if (size.accelerator.count > 0) limits.set(kGpuResource, size.accelerator.count);

  Value resources;
  resources.set_unless_empty("requests", requests);
  resources.set_unless_empty("limits", limits);
  return resources;
}

}  // namespace

Value program_container(const PodInputs& inputs, const PodGroup& group, Value& pod_template, Notices& notices) {
  const auto& spec = inputs.job.spec;
  Value container = Map{{"name", inputs.layout.container}};
  const bool uses_default_image = inputs.layout.has_default_image && image_of(spec, group.role).empty();
  if (!uses_default_image) container.set("image", require_image(spec, group.role, "a pod"));

  auto env = shared_variables(spec, group.role);
  const bool runs_launcher = inputs.code.has_launcher() && !program_of(spec, group.role).is_entrypoint();
  if (runs_launcher) {
    start_through_launcher(inputs, group, container, env);
    mount_launcher_volumes(inputs, container, pod_template);
  } else {
    start_directly(inputs, group, container, env, notices);
    // PID 1 ignores SIGTERM unless it handles it. This makes the pod's pause process PID 1 in the program's place.
    if (inputs.layout.can_share_processes) pod_template.slot("spec").set("shareProcessNamespace", true);
  }

  container.set("env", std::move(env));
  container.set_unless_empty("resources", container_resources(spec.roles.at(group.role).size));
  return container;
}

bool is_supervised(const Value& pod_template) {
  const auto& spec = pod_template["spec"];
  const auto command = spec["containers"].first()["command"].texts();
  return contains(command, launcher_path()) && command.back() == "--" && !spec["shareProcessNamespace"].is_true();
}

bool prints_start_line(const Value& container) {
  // An overlay may have replaced the command.
  const bool runs_launcher = contains(container["command"].texts(), launcher_path());
  return runs_launcher && container["env"].find("name", kStartLineVariable)["value"].text() == kStartLine;
}

void add_launcher_option(Value& pod_template, const std::string& option, const std::string& value) {
  auto& container = pod_template.slot("spec").slot("containers").edit_items().at(0);
  auto& command = container.slot("command").edit_items();
  // The last word is the "--" that ends the options.
  command.insert(command.end() - 1, {Value(option), Value(value)});
}

}  // namespace train::k8s
