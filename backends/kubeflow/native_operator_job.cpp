#include "backends/kubeflow/native_operator_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/native/roles.hpp"
#include "backends/common/kubernetes/render/layout.hpp"
#include "backends/kubeflow/settings.hpp"

namespace train::kubeflow {
namespace {

struct OperatorForm {
  std::string kind;
  Framework framework;
  std::string replica_specs_key;
  Strings own_keys;
  Strings replica_types;
  std::string usual_restart_policy = "Never";
  // What the operator sets: the variables that train sets too, and the others with the shell text for their values.
  Strings common_variables;
  StringMap own_variables;
};

const std::vector<OperatorForm>& operator_forms() {
  static const std::vector<OperatorForm> kForms{
      {.kind = "TFJob",
       .framework = Framework::tensorflow,
       .replica_specs_key = "tfReplicaSpecs",
       .own_keys = {"successPolicy", "enableDynamicWorker", "tensorboard", "tfImage", "terminationPolicy"},
       .replica_types = {"Chief", "Master", "Worker", "PS", "Evaluator"},
       .common_variables = {"TF_CONFIG"}},
      {.kind = "PyTorchJob",
       .framework = Framework::pytorch,
       .replica_specs_key = "pytorchReplicaSpecs",
       .own_keys = {"nprocPerNode", "elasticPolicy", "backend", "masterPort"},
       .replica_types = {"Master", "Worker"},
       .usual_restart_policy = "OnFailure",
       .common_variables = {"MASTER_ADDR", "MASTER_PORT", "RANK", "WORLD_SIZE", "PET_MASTER_ADDR", "PET_MASTER_PORT",
                            "PET_NNODES", "PET_NODE_RANK", "PET_NPROC_PER_NODE"}},
      {.kind = "JAXJob",
       .framework = Framework::jax,
       .replica_specs_key = "jaxReplicaSpecs",
       .replica_types = {"Worker"},
       .own_variables = {{"COORDINATOR_ADDRESS", "${JAX_COORDINATOR_ADDRESS%:*}"},
                         {"COORDINATOR_PORT", "${JAX_COORDINATOR_ADDRESS##*:}"},
                         {"NUM_PROCESSES", "$TRAIN_WORLD_SIZE"},
                         {"PROCESS_ID", "$TRAIN_RANK"}}},
      {.kind = "XGBoostJob",
       .framework = Framework::xgboost,
       .replica_specs_key = "xgbReplicaSpecs",
       .replica_types = {"Master", "Worker"},
       .common_variables = {"MASTER_ADDR", "MASTER_PORT", "RANK", "WORLD_SIZE"}},
  };
  return kForms;
}

// Before kubeflow.org/v1 these stood in the job's spec itself.
const Strings kRunPolicyKeys{"activeDeadlineSeconds", "backoffLimit", "cleanPodPolicy",         "managedBy",
                             "schedulingPolicy",      "suspend",      "ttlSecondsAfterFinished"};

Strings spec_keys_of(const OperatorForm& form) {
  Strings keys{form.replica_specs_key, "replicaSpecs", "runPolicy"};
  append(keys, form.own_keys);
  append(keys, kRunPolicyKeys);
  return keys;
}

RoleKind role_of_replica_type(const std::string& type) {
  return type == "Master" ? RoleKind::chief : parse_role(lower(type));
}

class OperatorJobReader {
 public:
  OperatorJobReader(const OperatorForm& form, k8s::Manifest& manifest, JobImport& import)
      : form_(form),
        fields_(native_fields(manifest.read_envelope({"kubeflow.org", "xgboostjob.kubeflow.org"}, import),
                              spec_keys_of(form))),
        manifest_(manifest),
        import_(import) {}

  void read() {
    spec_.framework = form_.framework;
    read_replica_specs();
    k8s::add_roles(std::move(pods_), import_);

    read_run_policy(fields_);
    if (const auto field = fields_["runPolicy"]) {
      const auto policy = native_fields(*field, kRunPolicyKeys);
      read_run_policy(policy);
      import_.ignore_unread(policy);
    }
    read_success();
    if (const auto field = fields_["elasticPolicy"]) read_elastic_policy(*field);
    if (const auto field = fields_["nprocPerNode"]) spec_.env.emplace("PET_NPROC_PER_NODE", field->text());
    import_.ignore_unread(fields_);

    // Trainer would not set these.
    if (!form_.own_variables.empty() && import_.goes_to("kubeflow")) import_.set_flag(kApi, "v1");
  }

 private:
  void read_replica_specs() {
    // v1alpha1 has a list, whose items name their type.
    for (const auto& item : fields_.items("replicaSpecs")) {
      const auto type = item.member(item.value().has("tfReplicaType") ? "tfReplicaType" : "replicaType");
      read_replica_spec(item, type.value().is_null() ? "Master" : type.choice(form_.replica_types));
    }
    for (const auto& member : fields_.members(form_.replica_specs_key)) {
      // The operator ignores their case.
      const auto type = std::ranges::find(form_.replica_types, lower(member.key()), lower);
      if (type == form_.replica_types.end())
        throw member.error("unknown key", suggest(member.key(), form_.replica_types));
      read_replica_spec(member, *type);
    }
    if (pods_.empty())
      throw fields_.whole().error("the job has no replicas", "add them under " + form_.replica_specs_key);
    std::ranges::sort(pods_, {}, &k8s::ImportedPod::kind);
  }

  void read_replica_spec(const Field& replica_spec, const std::string& type) {
    const auto fields = native_fields(replica_spec, {"replicas", "restartPolicy", "template", "replicaType",
                                                     "tfReplicaType", "tfPort", "masterPort"});
    fields.pass_over("replicaType");
    fields.pass_over("tfReplicaType");
    const auto role = role_of_replica_type(type);
    const int replicas = count_under(fields, "replicas", 0, 1);
    if (replicas == 0) {
      import_.ignore(replica_spec, "it has no replicas");
      return;
    }
    if (role == RoleKind::chief && replicas > 1) throw fields.required("replicas").error("a job has only one " + type);
    if (std::ranges::count(pods_, role, &k8s::ImportedPod::kind) > 0) {
      throw replica_spec.error(fmt::format("the job already has its {}", name_of(role)));
    }
    if (type == "Master" && form_.framework == Framework::tensorflow) spec_.tf_master = true;

    auto pod =
        k8s::read_pod_template(fields.required("template"), setting_of(role, type, replicas), manifest_, import_);
    const auto written = fields["restartPolicy"];
    const auto policy =
        written ? written->choice({"Never", "OnFailure", "Always", "ExitCode"}) : form_.usual_restart_policy;
    if (policy != "Never") spec_.max_restarts = k8s::kUsualBackoffLimit;
    if (pod.restart_policy && pod.restart_policy->text() != policy) {
      import_.ignore(*pod.restart_policy, "the operator reads the restartPolicy that stands beside `template`");
    }
    import_.ignore_unread(fields);
    pods_.push_back(std::move(pod));
  }

  [[nodiscard]] k8s::PodSetting setting_of(RoleKind role, const std::string& type, int replicas) const {
    k8s::PodSetting setting{.role = role,
                            .replicas = replicas,
                            .container = name_of(form_.framework),
                            .common_variables = form_.common_variables,
                            .own_variables = form_.own_variables,
                            .backends_with_own_variables = {"kubeflow"}};
    setting.fields[k8s::label_field(k8s::kReplicaIndex)] = k8s::LateText::variable("TRAIN_INDEX");
    setting.fields[k8s::label_field("training.kubeflow.org/replica-type")] = k8s::LateText::plain(lower(type));
    setting.fields[k8s::label_field("training.kubeflow.org/job-name")] = k8s::LateText::plain(manifest_.job_name());
    if (contains(form_.common_variables, "MASTER_ADDR")) {
      const auto& specs = fields_.whole().value()[form_.replica_specs_key];
      const auto* first_type = specs.has("Master") || !specs.has("Worker") ? "master" : "worker";
      setting.first_host = manifest_.spellings_of_host(fmt::format("{}-{}-0", manifest_.job_name(), first_type));
    }
    return setting;
  }

  void read_run_policy(const Fields& policy) {
    k8s::read_lifetime(policy, import_);
    if (const auto limit = policy["backoffLimit"]) {
      const int restarts = k8s::read_backoff_limit(*limit);
      if (spec_.max_restarts == 0 && restarts > 0) import_.ignore(*limit, "no replica's restartPolicy lets it restart");
      if (spec_.max_restarts > 0) spec_.max_restarts = restarts;
    }
    // train too stops the pods that still run, and keeps the others.
    const auto cleanup = policy["cleanPodPolicy"];
    if (cleanup && cleanup->choice({"All", "Running", "None"}) == "All") {
      import_.ignore(*cleanup, "ended pods are kept, for their logs");
    }
    if (const auto field = policy["schedulingPolicy"]) import_.ignore(*field, "--queue names a queue of Kueue");
  }

  void read_success() {
    const bool has_chief = spec_.roles.contains(RoleKind::chief);
    const auto policy = fields_["successPolicy"];
    const bool needs_all = policy && !policy->text().empty() && policy->choice({"AllWorkers"}) == "AllWorkers";
    if (has_chief && needs_all) import_.ignore(*policy, "the operator ends a job with its chief, if it has one");
    if (has_chief && spec_.roles.size() > 1) import_.set_success(SuccessRule::chief);

    const auto workers = spec_.roles.find(RoleKind::worker);
    const bool has_several_workers = workers != spec_.roles.end() && workers->second.replicas > 1;
    if (form_.framework == Framework::tensorflow && !has_chief && !needs_all && has_several_workers) {
      import_.job.notices.note("the job ends when all its workers have, where this TFJob would end with the first");
    }
  }

  // torchrun reads its options from PET_ variables.
  void read_elastic_policy(const Field& field) {
    const auto policy =
        native_fields(field, {"minReplicas", "maxReplicas", "maxRestarts", "metrics", "nProcPerNode", "rdzvBackend",
                              "rdzvConf", "rdzvHost", "rdzvId", "rdzvPort", "standalone"});
    if (const auto count = policy["nProcPerNode"]) spec_.env.emplace("PET_NPROC_PER_NODE", count->text());
    if (const auto count = policy["maxRestarts"]) spec_.env.emplace("PET_MAX_RESTARTS", count->text());
    for (const auto& each : policy.unread()) import_.ignore(each, "the job keeps its size, and meets at rank 0");
  }

  const OperatorForm& form_;
  Fields fields_;
  k8s::Manifest& manifest_;
  JobImport& import_;
  JobSpec& spec_ = import_.spec;
  std::vector<k8s::ImportedPod> pods_;
};

}  // namespace

bool read_operator_job(k8s::Manifest& manifest, JobImport& import) {
  const auto form = std::ranges::find(operator_forms(), manifest.kind(), &OperatorForm::kind);
  if (form == operator_forms().end()) return false;
  OperatorJobReader(*form, manifest, import).read();
  return true;
}

}  // namespace train::kubeflow
