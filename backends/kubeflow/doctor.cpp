#include "backends/kubeflow/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backends/common/kubernetes/client/lookup.hpp"
#include "backends/common/kubernetes/client/probes.hpp"
#include "backends/common/kubernetes/doctor/controller_check.hpp"
#include "backends/kubeflow/operator_job.hpp"
#include "backends/kubeflow/train_job.hpp"

namespace train::kubeflow {
namespace {

using k8s::Api;
using k8s::CheckReport;
using k8s::ControllerAnswer;
using k8s::ControllerProbe;
using k8s::Kind;

constexpr Kind kClusterRuntimeKind{.name = "ClusterTrainingRuntime",
                                   .api_version = k8s::kTrainJob.api_version,
                                   .plural = "clustertrainingruntimes",
                                   .namespaced = false};
constexpr Kind kNamespacedRuntimeKind{
    .name = "TrainingRuntime", .api_version = k8s::kTrainJob.api_version, .plural = "trainingruntimes"};

// The smallest job of one of the Training Operator's kinds.
struct SmallestJob {
  Framework framework;
  const char* replica_type;
};

constexpr std::array kSmallestJobs{
    SmallestJob{Framework::tensorflow, "Worker"},
    SmallestJob{Framework::pytorch, "Master"},
    SmallestJob{Framework::jax, "Worker"},
    SmallestJob{Framework::xgboost, "Master"},
};

ControllerProbe training_operator_probe(const SmallestJob& job) {
  const auto schema = schema_for(job.framework);
  const auto spec_with_container = [&](const std::string& container) -> Value {
    const Value replicas =
        Map{{"replicas", 1}, {"restartPolicy", "Never"}, {"template", k8s::probe_pod_template(container)}};
    return Map{{"runPolicy", Map{{"suspend", true}}}, {schema.replica_specs_key, Map{{job.replica_type, replicas}}}};
  };
  return {.kind = schema.kind,
          .spec = spec_with_container(schema.container),
          .invalid_spec = spec_with_container("misnamed"),
          .webhook = "kubeflow.org"};
}

struct RuntimeChoice {
  const Kind* kind;
  std::string name;
};

Value suspended_train_job(const RuntimeChoice& runtime) {
  return Map{{"suspend", true}, {"runtimeRef", Map{{"kind", runtime.kind->name}, {"name", runtime.name}}}};
}

ControllerProbe trainer_probe(const RuntimeChoice& runtime) {
  return {.kind = &k8s::kTrainJob,
          .spec = suspended_train_job(runtime),
          .invalid_spec = suspended_train_job({&kClusterRuntimeKind, "train-probe-absent"}),
          .webhook = "kubeflow.org"};
}

// Only a later release has the field runtimePatches, and a runtime for each framework.
bool has_runtime_per_framework(Api& api, const Settings& settings) {
  if (settings.release) return *settings.release >= kTrainer2_2;

  auto spec = suspended_train_job({&kClusterRuntimeKind, "torch-distributed"});
  spec.set("runtimePatches", List());
  const auto reply = api.probe(k8s::kTrainJob, k8s::probe_object(k8s::kTrainJob, spec));
  return !contains(lookup(reply.headers, "warning"), "unknown field");
}

RuntimeChoice runtime_of(Api& api, const JobSpec& spec, const Settings& settings) {
  if (settings.runtime) {
    const TrainerRuntime& runtime = *settings.runtime;
    const auto kind =
        parse_choice(runtime.kind.value_or("ClusterTrainingRuntime"), {"ClusterTrainingRuntime", "TrainingRuntime"});
    return {kind == kClusterRuntimeKind.name ? &kClusterRuntimeKind : &kNamespacedRuntimeKind, runtime.name};
  }

  const bool may_have_own = spec.framework == Framework::jax || spec.framework == Framework::xgboost;
  const bool has_own = may_have_own && has_runtime_per_framework(api, settings);
  return {&kClusterRuntimeKind, default_runtime(spec.framework, has_own ? kTrainer2_2 : kTrainer2_1)};
}

// For a user who may not read runtimes. Trainer's webhook can, and it and Kueue's refuse a job whose runtime is
// missing.
k8s::ObjectLookup::Outcome ask_webhooks_for_runtime(Api& api, const RuntimeChoice& runtime, bool trainer_answers) {
  using enum k8s::ObjectLookup::Outcome;
  const auto reply = api.probe(k8s::kTrainJob, k8s::probe_object(k8s::kTrainJob, suspended_train_job(runtime)));
  if (reply.ok() && trainer_answers) return found;

  const auto message = reply.json()["message"].text();
  const bool is_missing = contains(message, "must be created before the TrainJob") ||
                          contains(message, fmt::format("runtime '{}' not found", runtime.name));
  return is_missing ? missing : forbidden;
}

void check_runtime(Api& api, const RuntimeChoice& runtime, bool trainer_answers, CheckReport& report) {
  auto lookup = k8s::look_up_object(api, *runtime.kind, runtime.name, /*metadata_only=*/true);
  if (lookup.forbidden()) lookup.outcome = ask_webhooks_for_runtime(api, runtime, trainer_answers);

  const auto description = fmt::format("the {} {}", runtime.kind->name, runtime.name);
  if (lookup.found()) {
    report.pass("runtime", runtime.name);
  } else if (lookup.forbidden()) {
    report.unknown("runtime", fmt::format("you may not check that {} exists", description));
  } else {
    report.fail("runtime", description + " does not exist",
                "have it installed, or choose another with --trainer-runtime");
  }
}

// True if the controller answers.
bool check_controller(Api& api, const ControllerProbe& probe, CheckReport& report) {
  const auto answer = k8s::ask_controller(api, probe);
  switch (answer.outcome) {
    case ControllerAnswer::Outcome::answers: report.pass("operator", std::string(probe.kind->name)); return true;
    case ControllerAnswer::Outcome::unknown: report.unknown("operator", answer.detail); break;
    case ControllerAnswer::Outcome::silent:
      report.fail("operator", answer.detail, "start the controller, or use --backend kubernetes, which needs none");
      break;
  }
  return false;
}

void check_trainer(Api& api, const JobSpec& spec, const Settings& settings, CheckReport& report) {
  const auto runtime = runtime_of(api, spec, settings);
  const bool trainer_answers = check_controller(api, trainer_probe(runtime), report);

  // Trainer runs each job as a JobSet.
  if (!api.serves(k8s::kJobSet)) {
    report.fail("operator", "the cluster has no JobSet, which Trainer needs",
                "install it, or use --backend kubernetes");
  } else if (trainer_answers) {
    check_controller(api, k8s::job_set_probe(), report);
  }
  check_runtime(api, runtime, trainer_answers, report);
}

// In the order in which a submit prefers them.
std::vector<const Kind*> possible_kinds(const JobSpec& spec, const Settings& settings) {
  if (settings.api == KubeflowApi::trainer) return {&k8s::kTrainJob};

  std::vector kinds{&operator_kind(spec.framework)};
  if (!settings.api) kinds.push_back(&k8s::kTrainJob);
  // A target may leave the framework to each job.
  if (spec.framework == Framework::none) {
    for (const auto& job : kSmallestJobs) kinds.push_back(&operator_kind(job.framework));
  }
  return kinds;
}

const Kind* check_kubeflow(Api& api, const JobSpec& spec, const Settings& settings, CheckReport& report) {
  const auto kinds = possible_kinds(spec, settings);
  const auto installed = std::ranges::find_if(kinds, [&](const Kind* kind) { return api.serves(*kind); });
  if (installed == kinds.end()) {
    report.fail("operator",
                fmt::format("the cluster has no {}{}", kinds.front()->name, settings.api ? "" : " and no TrainJob"),
                "install the operator, or use --backend kubernetes");
    return nullptr;
  }

  const Kind* kind = *installed;
  if (*kind == k8s::kTrainJob) check_trainer(api, spec, settings, report);
  for (const auto& job : kSmallestJobs) {
    if (operator_kind(job.framework) == *kind) check_controller(api, training_operator_probe(job), report);
  }
  return kind;
}

}  // namespace

k8s::OperatorCheck operator_check(const Settings& settings) {
  return [&settings](Api& api, const JobSpec& spec, CheckReport& report) {
    return check_kubeflow(api, spec, settings, report);
  };
}

}  // namespace train::kubeflow
