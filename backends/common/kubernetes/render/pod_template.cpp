#include <fmt/format.h>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/placement.hpp"
#include "backends/common/kubernetes/render/rendering.hpp"
#include "backends/common/kubernetes/render/volumes.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/catalog/machines.hpp"
#include "core/spec/replicas.hpp"

namespace train::k8s {
namespace {

constexpr const char* kWorkFolder = "/train/work";

// The node expands $(NAME), and turns $$ into $.
std::string literal(std::string_view text) { return replace_all(text, "$", "$$"); }

Strings literal(Strings words) {
  for (auto& word : words) word = literal(word);
  return words;
}

Value field_variable(std::string_view name, const std::string& field) {
  return Map{{"name", name}, {"valueFrom", Map{{"fieldRef", Map{{"fieldPath", field}}}}}};
}

Value secret_variable(const std::string& name, const std::string& secret, const std::string& key) {
  return Map{{"name", name}, {"valueFrom", Map{{"secretKeyRef", Map{{"name", secret}, {"key", key}}}}}};
}

void mount(Value& container, Value& pod_spec, const std::string& name, const std::string& path, const char* type,
           Value source) {
  container.slot("volumeMounts").push(Map{{"name", name}, {"mountPath", path}});
  pod_spec.slot("volumes").push(Map{{"name", name}, {type, std::move(source)}});
}

Value resources_of(const Size& size) {
  const auto [millicpus, memory_bytes] = pod_resources(size);
  Value requests;
  Value limits;
  // No CPU limit: it would only throttle a node that has time to spare.
  if (millicpus > 0) requests.set("cpu", format_millicpus(millicpus));
  if (memory_bytes > 0) {
    requests.set("memory", format_quantity(memory_bytes));
    limits.set("memory", format_quantity(memory_bytes));
  }
  if (size.accelerator.count > 0) limits.set(kGpuResource, size.accelerator.count);
  Value resources;
  resources.set_if("requests", requests);
  resources.set_if("limits", limits);
  return resources;
}

// Users write a whole pod template, or only its spec. A container with no name means ours.
void apply_overlay(Value& pod_template, Value overlay, const std::string& container) {
  if (overlay.empty()) return;
  if (!overlay.has("spec") && !overlay.has("metadata")) overlay = Map{{"spec", overlay}};
  for (const auto& [key, value] : overlay.members()) {
    if (key != "spec" && key != "metadata") {
      throw usage_error("--overlay: a pod template has no key " + key, "keep `metadata` and `spec` only");
    }
  }
  if (overlay["spec"].has("containers")) {
    for (auto& entry : overlay.slot("spec").slot("containers").edit_items()) {
      if (!entry.has("name") || entry["name"].text() == "train") entry.set("name", container);
    }
  }
  if (overlay["spec"].has("tolerations")) {
    for (const auto& ours : pod_template["spec"]["tolerations"].items())
      overlay.slot("spec").slot("tolerations").push(ours);
  }
  merge_into(pod_template, overlay);
}

}  // namespace

void Rendering::use_launcher(const PodGroup& group, Value& container, Value& env, Value& pod_spec) const {
  const auto python = default_python(spec_);
  Strings command{"/bin/sh", fmt::format("{}/launcher.sh", kLaunchFolder), "--work", kWorkFolder};
  if (group.first_rank > 0) append(command, {"--rank", std::to_string(group.first_rank)});
  if (group.jobs > 1) {
    env.push(field_variable("TRAIN_JOB_INDEX", annotation_field(kJobSetIndex)));
    append(command, {"--rank", fmt::format("$(TRAIN_JOB_INDEX)*{}", group.pods)});
  }
  if (group.pods > 1) {
    env.push(field_variable("TRAIN_POD_INDEX", layout_.index_field));
    append(command, {"--rank", "$(TRAIN_POD_INDEX)"});
  }
  append(command, address_options(spec_, addresses_));
  append(command, literal(code_options_));
  for (const auto& [name, link] : links_) env.push(secret_variable(name, name_ + kOwnSecretSuffix, name));
  append(command, literal(launcher_options(spec_, job_.bundle, group.role, python)));
  command.emplace_back("--");
  container.set("command", command);
  container.set("args", literal(program_words(spec_, job_.bundle, group.role, python)));

  Value sources;
  for (const auto& map : code_maps_) sources.push(Map{{"configMap", Map{{"name", map}}}});
  mount(container, pod_spec, "train-launch", kLaunchFolder, "projected", Map{{"sources", sources}});
  mount(container, pod_spec, "train-work", kWorkFolder, "emptyDir", Map());
}

void Rendering::add_static_variables(const PodGroup& group, Value& env) {
  if (!has_one_role(group)) {
    throw usage_error(
        "an image's own entrypoint cannot be told its role here, because one pod template serves them all",
        "name the program with --command, or give --no-chief");
  }
  auto index = std::to_string(group.first_rank - first_rank(spec_, group.role));
  auto rank = std::to_string(group.first_rank);
  if (group.jobs > 1) {
    index = rank = "";
  } else if (group.pods > 1) {
    env.push(field_variable("TRAIN_INDEX", layout_.index_field));
    index = "$(TRAIN_INDEX)";
    rank = group.first_rank == 0 ? index : "";
  }
  // Elsewhere an operator or the TPU gives the framework its rank.
  if (rank.empty() && *layout_.kind == kJobSet && !spec_.tpu && !sets_tf_config(spec_)) {
    throw usage_error(fmt::format("an image's own entrypoint cannot be told its rank in {} pods", group.pods),
                      "name the program with --command, or give --no-chief");
  }
  if (rank.empty()) {
    notices().warn(fmt::format("an image's own entrypoint gets no TRAIN_RANK in {} pods here; --command would set it",
                               name_of(group.role)));
  }
  for (const auto& [name, value] : replica_variables(spec_, addresses_, group.role, index, rank)) {
    if (env.find("name", name).is_null() && (!rank.empty() || !name.starts_with("JAX_")))
      env.push(Map{{"name", name}, {"value", value}});
  }
}

Value Rendering::container(const PodGroup& group, Value& pod_spec) {
  const auto& image = image_of(spec_, group.role);
  if (image.empty())
    throw usage_error("a pod needs an image", "give --image, or --runtime-version for one with TensorFlow");
  Value container = Map{{"name", layout_.container}, {"image", image}};

  Value env;
  for (const auto& [name, value] : role_variables(spec_, group.role))
    env.push(Map{{"name", name}, {"value", literal(value)}});
  for (const auto& [name, source] : spec_.secrets) {
    env.push(source.from_caller() ? secret_variable(name, name_ + kOwnSecretSuffix, name)
                                  : secret_variable(name, source.secret, source.key));
  }
  const bool entrypoint = program_of(spec_, group.role).is_entrypoint();
  if (launcher_ && !entrypoint) {
    use_launcher(group, container, env, pod_spec);
  } else {
    add_static_variables(group, env);
    container.set_if(entrypoint ? "args" : "command",
                     literal(program_words(spec_, job_.bundle, group.role, default_python(spec_))));
    if (spec_.spot)
      notices().note("an entrypoint that exits 0 on SIGTERM counts as finished when its spot node is taken away");
    // The pod's pause process is then PID 1, and the program gets its signals as usual.
    if (layout_.can_share_processes) pod_spec.set("shareProcessNamespace", true);
  }
  container.set("env", std::move(env));
  container.set_if("resources", resources_of(spec_.roles.at(group.role).size));
  return container;
}

void Rendering::add_volumes(Value& container, Value& pod_template) const {
  auto& pod_spec = pod_template.slot("spec");
  // The default of 64 MiB ends PyTorch's data loaders with a bus error.
  mount(container, pod_spec, "train-shm", "/dev/shm", "emptyDir", Map{{"medium", "Memory"}});
  for (std::size_t index = 0; index < spec_.scratch.size(); ++index) {
    const auto& disk = spec_.scratch[index];
    const Value claim = Map{{"accessModes", Strings{"ReadWriteOnce"}},
                            {"resources", Map{{"requests", Map{{"storage", format_quantity(disk.bytes)}}}}}};
    mount(container, pod_spec, fmt::format("scratch-{}", index), disk.path, "ephemeral",
          Map{{"volumeClaimTemplate", Map{{"spec", claim}}}});
  }
}

Value Rendering::pod_template(const PodGroup& group) {
  // An Istio sidecar breaks the replicas' start and keeps a finished pod alive. Releases differ in which they read.
  const std::pair<std::string, Value> no_istio{"sidecar.istio.io/inject", "false"};
  auto marks = metadata("");
  marks.slot("labels").set(kKindLabel, layout_.kind->name);
  if (has_one_role(group)) marks.slot("labels").set(kRoleLabel, name_of(group.role));
  marks.slot("labels").edit_members().push_back(no_istio);
  marks.set("annotations", Map{no_istio,
                               {"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"},
                               {kMainContainer, layout_.container},
                               {kFirstRank, std::to_string(group.first_rank)}});
  if (group.jobs > 1) marks.slot("annotations").set(kPodsPerJob, std::to_string(group.pods));

  // Without enableServiceLinks, a Service called "master" would set MASTER_PORT.
  Value result = Map{{"metadata", marks},
                     {"spec", Map{{"restartPolicy", "Never"}, {"enableServiceLinks", false}, {"containers", List()}}}};
  auto main = container(group, result.slot("spec"));
  add_volumes(main, result);
  add_mounts(main, result, mounts_, spec_, settings_);
  Strings paths;
  for (const auto& entry : main["volumeMounts"].items()) {
    if (contains(paths, entry["mountPath"].text()))
      throw usage_error("train itself mounts something at " + entry["mountPath"].text(), "choose another path");
    paths.push_back(entry["mountPath"].text());
  }
  auto& pod_spec = result.slot("spec");
  pod_spec.slot("containers").push(std::move(main));
  pod_spec.set_if("serviceAccountName", settings_.get(kServiceAccount));
  for (const auto& secret : settings_.all(kImagePullSecret))
    pod_spec.slot("imagePullSecrets").push(Map{{"name", secret}});
  if (spec_.grace_period) pod_spec.set("terminationGracePeriodSeconds", spec_.grace_period->count());
  place_pod(pod_spec, spec_.roles.at(group.role).size.accelerator, spec_.spot, settings_.get(kCloud), settings_,
            notices());
  if (layout_.adjust) layout_.adjust(result);
  apply_overlay(result, spec_.overlay, layout_.container);
  for (const auto& other : result["spec"]["containers"].items()) {
    if (other["name"].text() == layout_.container) continue;
    notices().warn(
        fmt::format("the job cannot end while the container {} runs; a sidecar belongs in initContainers, with "
                    "restartPolicy: Always",
                    other["name"].text()));
  }
  return result;
}

}  // namespace train::k8s
