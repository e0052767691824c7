#include "backends/kubeflow/native_train_job.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/native/roles.hpp"
#include "backends/common/kubernetes/render/layout.hpp"
#include "backends/kubeflow/pod_patch.hpp"
#include "backends/kubeflow/settings.hpp"

// A TrainJob is its runtime's pod template with patches on top. They are merged here as Trainer would merge them, and
// the result is read as any other pod template is.
namespace train::kubeflow {
namespace {

// Trainer's own runtimes are named after their frameworks, and most others follow that.
Framework framework_of_runtime(const std::string& name, const Value& ml_policy) {
  if (ml_policy.has("torch") || contains(name, "torch")) return Framework::pytorch;
  if (ml_policy.has("jax") || contains(name, "jax")) return Framework::jax;
  if (ml_policy.has("xgboost") || contains(name, "xgboost")) return Framework::xgboost;
  return Framework::none;
}

class TrainJobReader {
 public:
  TrainJobReader(k8s::Manifest& manifest, JobImport& import)
      : fields_(native_fields(
            manifest.read_envelope({"trainer.kubeflow.org"}, import),
            {"runtimeRef", "trainer", "initializer", "podSpecOverrides", "podTemplateOverrides", "runtimePatches",
             "labels", "annotations", "suspend", "managedBy", "activeDeadlineSeconds"})),
        manifest_(manifest),
        import_(import) {
    pod_template_.slot("spec").slot("containers").push(Map{{"name", kTrainerNode}});
  }

  void read() {
    if (const auto field = fields_["initializer"]; field && !field->value().empty()) {
      throw field->error("train does not run Trainer's initializers",
                         "remove it, and bring the data with --mount source=URI,path=/workspace/dataset,mode=copy");
    }
    const auto runtime = fields_.required("runtimeRef");
    read_runtime(runtime);
    for (const auto& each : fields_.items("podSpecOverrides")) read_override(each, /*is_pod_spec=*/true);
    for (const auto& each : fields_.items("podTemplateOverrides")) read_override(each, /*is_pod_spec=*/false);
    for (const auto& each : fields_.items("runtimePatches")) read_runtime_patch(each);
    if (const auto field = fields_["trainer"]) read_trainer(*field);

    k8s::add_roles({k8s::read_pod_template(fields_.whole().with_value(pod_template_), setting(), manifest_, import_)},
                   import_);
    const bool cluster_supplies_image = import_.job.flags.contains(std::string(kRuntime.name));
    if (spec_.image.empty() && !cluster_supplies_image)
      import_.require_image(runtime, "only the cluster knows this runtime's image");
    if (processes_) set_processes(*processes_);

    k8s::read_lifetime(fields_, import_);
    const auto& manager = fields_.whole().value()["managedBy"].text();
    if (manager == "trainer.kubeflow.org/trainjob-controller") fields_.pass_over("managedBy");
    import_.ignore_unread(fields_);
  }

 private:
  void read_runtime(const Field& reference) {
    const auto fields = native_fields(reference, {"name", "kind", "apiGroup"});
    const auto& name = fields.required("name").text();
    const auto written_kind = fields["kind"];
    const auto kind =
        written_kind ? written_kind->choice({"ClusterTrainingRuntime", "TrainingRuntime"}) : "ClusterTrainingRuntime";
    if (const auto group = fields["apiGroup"]) (void)group->choice({"trainer.kubeflow.org"});

    const auto runtime = manifest_.use(kind, name);
    const auto& ml_policy = runtime ? runtime->value()["spec"]["mlPolicy"] : Value();
    const bool is_named_for_mpi =
        contains(name + "-", "mpi-") || name == "deepspeed-distributed" || name == "mlx-distributed";
    if (runtime ? ml_policy.has("mpi") : is_named_for_mpi) throw mpi_error(reference, "the runtime " + name);
    if (!runtime && contains(name, "torchtune")) {
      throw reference.error("Trainer writes the command of a TorchTune runtime itself", "give `tune run` as --command");
    }
    spec_.framework = framework_of_runtime(name, ml_policy);

    if (runtime) {
      take_runtime(*runtime);
    } else if (import_.goes_to("kubeflow")) {
      import_.set_flag(kApi, "v2");
      import_.set_flag(kRuntime, kind == "TrainingRuntime" ? kind + "/" + name : name);
    } else if (name != name_of(spec_.framework) + "-distributed" && name != "torch-distributed") {
      import_.ignore(reference, "only the cluster knows what this runtime adds; put it in the same file");
    }
  }

  void take_runtime(const Field& runtime) {
    const auto spec = native_fields(runtime.member("spec"), {"mlPolicy", "template", "podGroupPolicy"});
    if (const auto field = spec["mlPolicy"]) {
      const auto policy = native_fields(*field, {"numNodes", "torch", "jax", "xgboost", "mpi", "flux"});
      nodes_ = count_under(policy, "numNodes", 1, 1);
      if (field->value()["torch"].has("numProcPerNode")) processes_ = field->member("torch").member("numProcPerNode");
      if (const auto flux = policy["flux"]) throw mpi_error(*flux, "a Flux runtime");
    }
    read_job_set_template(spec.required("template"));
    import_.ignore_unread(spec);
  }

  // A runtime has such a template, and so has each of the patches of 2.2 and later.
  void read_job_set_template(const Field& job_set) {
    const auto fields = native_fields(job_set, {"metadata", "spec"});
    for (const auto& member : fields.members("spec")) {
      if (member.key() != "replicatedJobs") {
        import_.ignore(member);
        continue;
      }
      for (const auto& job : member.items()) read_replicated_job(job);
    }
    import_.ignore_unread(fields);
  }

  void read_replicated_job(const Field& job) {
    const auto fields = native_fields(job, {"name", "template", "replicas", "dependsOn", "groupName"});
    if (fields.required("name").text() != kTrainerNode) {
      throw job.error("train runs only the Job `node` of a TrainJob", "do that work in --setup, or with a --mount");
    }
    if (const auto job_template = fields["template"]) {
      const auto parts = native_fields(*job_template, {"metadata", "spec"});
      for (const auto& member : parts.members("spec")) {
        if (member.key() == "template") {
          merge_into(pod_template_, member.value());
        } else {
          import_.ignore(member);
        }
      }
      // Every runtime has this label.
      const auto& metadata = job_template->value()["metadata"];
      const auto& labels = metadata["labels"];
      const bool is_usual = metadata.members().size() == 1 && labels.members().size() == 1 &&
                            labels.has("trainer.kubeflow.org/trainjob-ancestor-step");
      if (is_usual) parts.pass_over("metadata");
      import_.ignore_unread(parts);
    }
    import_.ignore_unread(fields);
  }

  void read_runtime_patch(const Field& patch) {
    const auto fields = native_fields(patch, {"manager", "time", "trainingRuntimeSpec"});
    const auto runtime = fields["trainingRuntimeSpec"];
    const auto job_set = runtime ? native_fields(*runtime, {"template"})["template"] : std::nullopt;
    if (job_set) read_job_set_template(*job_set);
  }

  // The patches of 2.0 and 2.1.
  void read_override(const Field& patch, bool is_pod_spec) {
    if (patch.value()["targetJobs"].find("name", kTrainerNode).is_null()) {
      import_.ignore(patch, "its targetJobs do not include `node`");
      return;
    }
    auto pod = patch.value();
    pod.erase("targetJobs");
    merge_into(pod_template_, is_pod_spec ? Map{{"spec", pod}} : pod);
  }

  void read_trainer(const Field& trainer) {
    const auto fields =
        native_fields(trainer, {"image", "command", "args", "env", "numNodes", "numProcPerNode", "resourcesPerNode"});
    nodes_ = count_under(fields, "numNodes", 1, nodes_);
    if (const auto field = fields["numProcPerNode"]) processes_ = field;

    Value container = Map{{"name", kTrainerNode}};
    for (const auto& field : fields.unread()) {
      container.set(field.key() == "resourcesPerNode" ? "resources" : field.key(), field.value());
    }
    merge_into(pod_template_, Map{{"spec", Map{{"containers", List(1, container)}}}});
  }

  [[nodiscard]] k8s::PodSetting setting() const {
    k8s::PodSetting setting{.replicas = nodes_, .container = kTrainerNode, .backends_with_own_variables = {"kubeflow"}};
    const auto rank = k8s::LateText::variable("TRAIN_RANK");
    setting.fields[k8s::annotation_field(k8s::kCompletionIndex)] = rank;
    setting.fields[k8s::label_field(k8s::kCompletionIndex)] = rank;
    if (spec_.framework == Framework::pytorch) {
      setting.common_variables = {"PET_MASTER_ADDR", "PET_MASTER_PORT", "PET_NNODES", "PET_NODE_RANK"};
      setting.first_host = manifest_.spellings_of_host(fmt::format("{0}-node-0-0.{0}", manifest_.job_name()));
    } else if (spec_.framework == Framework::jax) {
      setting.common_variables = {"JAX_COORDINATOR_ADDRESS", "JAX_NUM_PROCESSES", "JAX_PROCESS_ID"};
    } else if (spec_.framework == Framework::xgboost) {
      setting.own_variables = {{"DMLC_TRACKER_URI", "$MASTER_ADDR"},
                               {"DMLC_TRACKER_PORT", "$MASTER_PORT"},
                               {"DMLC_TASK_ID", "$TRAIN_RANK"},
                               {"DMLC_NUM_WORKER", "$TRAIN_WORLD_SIZE"}};
    }
    return setting;
  }

  // Trainer tells torchrun through a variable, which a TrainJob may not set by itself.
  void set_processes(const Field& field) {
    const bool is_word = contains({"auto", "cpu", "gpu"}, field.text());
    const auto count = is_word ? field.text() : std::to_string(field.integer(1, kMaxReplicas));
    auto& [kind, words] = spec_.program;
    if (spec_.framework != Framework::pytorch) {
      import_.ignore(field, "it is for torchrun");
    } else if (kind == Program::Kind::command && words.front() == "torchrun" && (!is_word || count == "auto")) {
      spec_.nproc_is_auto = is_word;
      spec_.nproc_per_node = is_word ? 1 : field.integer(1, kMaxReplicas);
    } else if (kind == Program::Kind::command) {
      words.insert(words.begin(), {"env", "PET_NPROC_PER_NODE=" + count});
    } else if (kind == Program::Kind::shell) {
      words.front().insert(0, fmt::format("export PET_NPROC_PER_NODE={}\n", count));
    } else if (import_.goes_to("kubeflow")) {
      import_.ignore(field, "an image's own entrypoint gets a process for each GPU; add a `command`");
    } else {
      spec_.env["PET_NPROC_PER_NODE"] = count;
    }
  }

  Fields fields_;
  k8s::Manifest& manifest_;
  JobImport& import_;
  JobSpec& spec_ = import_.spec;
  Value pod_template_;
  int nodes_ = 1;
  std::optional<Field> processes_;
};

}  // namespace

void read_train_job(k8s::Manifest& manifest, JobImport& import) { TrainJobReader(manifest, import).read(); }

}  // namespace train::kubeflow
