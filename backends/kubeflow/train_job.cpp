#include "backends/kubeflow/train_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/limit_warnings.hpp"
#include "backends/common/kubernetes/render/plan_builder.hpp"
#include "backends/common/kubernetes/render/pod_template.hpp"
#include "backends/kubeflow/pod_patch.hpp"
#include "core/base/error.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"

namespace train::kubeflow {
namespace {

// The CRD's limit on `command`, `args` and `env`.
constexpr std::size_t kMaxTrainerListItems = 128;

Value runtime_reference(const JobSpec& spec, const Settings& settings, TrainerRelease release) {
  if (!settings.runtime) return Map{{"name", default_runtime(spec.framework, release)}};

  const TrainerRuntime& runtime = *settings.runtime;
  Value reference;
  if (runtime.kind) reference.set("kind", parse_choice(*runtime.kind, {"ClusterTrainingRuntime", "TrainingRuntime"}));
  reference.set("name", runtime.name);
  return reference;
}

// Trainer sets these itself, and rejects a job that does too.
bool is_set_by_trainer(const std::string& variable, TrainerRelease release) {
  if (variable == "PET_NPROC_PER_NODE") return true;
  // Before 2.2 Trainer knows nothing of JAX.
  const bool is_for_jax = variable.starts_with("JAX_") && release >= kTrainer2_2;
  return (variable.starts_with("PET_") || is_for_jax) && contains(framework_variable_names(), variable);
}

// Drops ours, and throws for one of the user's.
void drop_variables_set_by_trainer(Value& container, const JobSpec& spec, TrainerRelease release) {
  List kept;
  for (const auto& variable : container["env"].items()) {
    const auto& name = variable["name"].text();
    if (!is_set_by_trainer(name, release)) {
      kept.push_back(variable);
    } else if (spec.env.contains(name) || spec.secrets.contains(name)) {
      throw usage_error("Kubeflow Trainer sets " + name + " itself", "leave that variable out");
    }
  }
  container.set("env", std::move(kept));
}

// Kueue writes a TrainJob back without its empty fields, and Trainer refuses that as a change, so the job never starts.
void omit_empty_values(Value& container) {
  for (auto& variable : container.slot("env").edit_items()) {
    if (variable["value"].text().empty()) variable.erase("value");
  }
}

int torchrun_processes(const JobSpec& spec) {
  if (spec.nproc_per_node > 0 && !spec.nproc_is_auto) return spec.nproc_per_node;
  const int gpus = spec.roles.begin()->second.size.accelerator.count;
  return std::max(1, gpus);
}

// Moves the fields that belong in `spec.trainer` out of `container`.
Value extract_trainer(Value& container, const JobSpec& spec, TrainerRelease release) {
  drop_variables_set_by_trainer(container, spec, release);
  omit_empty_values(container);

  Value trainer;
  for (const auto* key : {"image", "command", "args", "env"}) {
    if (container[key].items().size() > kMaxTrainerListItems) {
      throw usage_error(fmt::format("a TrainJob allows at most {} items in {}", kMaxTrainerListItems, key),
                        "use --kubeflow-api v1 or --backend kubernetes");
    }
    trainer.set_unless_empty(key, container[key]);
    container.erase(key);
  }

  trainer.set("numNodes", replica_count(spec));
  // Without this, torchrun would start a process for each CPU.
  if (spec.framework == Framework::pytorch) trainer.set("numProcPerNode", torchrun_processes(spec));
  trainer.set_unless_empty("resourcesPerNode", container["resources"]);
  container.erase("resources");
  return trainer;
}

void add_deadline(Value& body, Seconds max_run_time, TrainerRelease release) {
  if (release < kTrainer2_2) {
    throw usage_error("--max-run-time requires Trainer 2.2 or later, and this is " + release.text(),
                      "drop it, or use --backend kubernetes");
  }
  body.set("activeDeadlineSeconds", max_run_time.count());
}

// A TrainJob that gives no command gets its runtime's, and not the image's.
void check_entrypoint_can_run(const JobSpec& spec, const Settings& settings, TrainerRelease release, Notices& notices) {
  if (!program_of(spec, spec.roles.begin()->first).is_entrypoint()) return;
  if (settings.runtime) {
    notices.warn("if the runtime has a command of its own, that runs instead of the image's entrypoint");
  } else if (release < kTrainer2_1) {
    throw usage_error("Trainer 2.0's default runtime would run its own command instead of the image's entrypoint",
                      "name the program with --command");
  }
}

void note_trainer_limits(const JobSpec& spec, const Settings& settings, TrainerRelease release, Notices& notices) {
  if (!settings.runtime) {
    notices.warn(
        "Trainer's default runtimes restart a failed replica up to six times before the TrainJob fails; "
        "its exit code and log are then deleted, and only a waiting train shows them; "
        "a runtime of your own (--trainer-runtime) can change that");
  } else {
    notices.warn(
        "unless the runtime has restartPolicy: Never, a failed replica's exit code and log are deleted when the "
        "TrainJob fails, and only a waiting train shows them");
  }
  const int gpus = spec.roles.begin()->second.size.accelerator.count;
  if (spec.framework == Framework::xgboost && release >= kTrainer2_2 && gpus > 1) {
    notices.warn(fmt::format(
        "Trainer's XGBoost runtime counts a worker for each GPU (DMLC_NUM_WORKER={}), but train starts one process in "
        "each replica; start {} workers in it, or use WORLD_SIZE and RANK",
        replica_count(spec) * gpus, gpus));
  }
  k8s::warn_of_queue_limits(spec, notices);
  if (spec.spot && !settings.runtime) notices.warn("in a TrainJob, an eviction uses up one of the runtime's restarts");
  if (spec.max_restarts > 0) notices.ignored("--max-restarts is ignored: a TrainJob's runtime decides its restarts");
  if (!spec.queue.empty()) {
    notices.warn(
        "Kueue up to 0.19.2 may leave a TrainJob that has volumes suspended forever; --backend kubernetes avoids that");
  }
  if (spec.ttl) notices.ignored("--ttl is ignored: a TrainJob has none");

  if (replica_count(spec) > 1 && success_rule(spec) == SuccessRule::chief) {
    const std::string message = "a TrainJob ends when all its replicas do, not with its chief";
    const bool user_asked_for_chief = spec.success.has_value();
    if (user_asked_for_chief) {
      notices.ignored(message);
    } else {
      notices.note(message);
    }
  }
}

}  // namespace

std::string default_runtime(Framework framework, TrainerRelease release) {
  const bool has_own_runtime =
      release >= kTrainer2_2 && (framework == Framework::jax || framework == Framework::xgboost);
  return has_own_runtime ? name_of(framework) + "-distributed" : "torch-distributed";
}

Plan render_train_job(const Job& job, const Settings& settings, const k8s::Facts& facts, TrainerRelease release) {
  const auto& spec = job.spec;
  if (spec.roles.contains(RoleKind::ps) || !k8s::has_one_pod_shape(spec)) {
    throw usage_error("a TrainJob has one kind of replica, so it cannot have parameter servers or roles that differ",
                      "use --backend kubernetes, which renders a JobSet; Trainer installs JobSet too");
  }

  const auto name = dns_name(spec.name);
  const auto group = k8s::single_group(spec, kTrainerNode);
  // Trainer runs the job as a JobSet of one Job, which names the pods.
  const auto host_name = [&](const k8s::PodGroup&, int, int pod_index) {
    return fmt::format("{0}-{1}-0-{2}.{0}", name, kTrainerNode, pod_index);
  };
  k8s::PlanBuilder builder(job, settings.common, facts,
                           {.kind = &k8s::kTrainJob,
                            .groups = {group},
                            .container = kTrainerNode,
                            .index_field = k8s::annotation_field(k8s::kCompletionIndex),
                            .host_name = host_name,
                            .can_share_processes = false,
                            .has_default_image = settings.runtime.has_value()});
  auto pod_template = builder.pod_template(group);

  Value body;
  body.set("runtimeRef", runtime_reference(spec, settings, release));
  body.set("trainer", extract_trainer(k8s::edit_program_container(pod_template), spec, release));
  if (spec.max_run_time) add_deadline(body, *spec.max_run_time, release);
  add_pod_patch(body, std::move(pod_template), release, builder.notices());

  check_entrypoint_can_run(spec, settings, release, builder.notices());
  note_trainer_limits(spec, settings, release, builder.notices());
  return builder.finish(std::move(body));
}

}  // namespace train::kubeflow
