#include "cli/gcloud/config.hpp"

namespace train::cli {
namespace {

// In the order of RoleKind.
const Strings& role_prefixes() {
  static const Strings kPrefixes{"master", "worker", "parameterServer", "evaluator"};
  return kPrefixes;
}

void read_replica_config(const Field& map, RoleKind kind, Draft& draft) {
  const Fields fields(
      map, {"imageUri", "acceleratorConfig", "tpuTfVersion", "diskConfig", "containerCommand", "containerArgs"});
  auto& spec = draft.spec;
  if (const auto field = fields["acceleratorConfig"]) {
    const Fields accelerator(*field, Strings{"type", "count"});
    const int count = accelerator.required("count").integer(0, 100'000);
    if (count > 0)
      accelerator.required("type").parsed([&](const std::string& type) { draft.set_accelerator(kind, type, count); });
  }
  if (const auto field = fields["tpuTfVersion"]) {
    if (!spec.tpu) throw field->error("the job has no TPU", "set workerType: cloud_tpu");
    spec.tpu->tf_version = field->text();
  }
  auto& role = draft.role(kind);
  if (const auto field = fields["diskConfig"]) read_boot_disk(*field, role);
  const auto command = fields["containerCommand"];
  const auto args = fields["containerArgs"];
  if (kind == RoleKind::chief) {  // the other roles follow the master
    fields.read("imageUri", spec.image);
    draft.custom_container = draft.custom_container || fields["imageUri"];
    if (command) spec.program = {Program::Kind::command, command->texts()};
    if (args && !spec.args.empty()) throw args->error("give either this or trainingInput's args");
    if (args) spec.args = args->texts();
    return;
  }
  fields.read("imageUri", role.image);
  if (!role.image.empty() && role.image != spec.image && spec.program.kind == Program::Kind::command)
    role.program.emplace();
  if (command) role.program = {Program::Kind::command, command->texts()};
  if (args) role.args = args->texts();
}

void read_machines(const Fields& input, Draft& draft) {
  if (input["scaleTier"] || input["masterType"] || input["workerCount"]) draft.forget_roles();
  if (const auto tier = input["scaleTier"]) tier->parsed([&](const std::string& name) { draft.set_tier(name); });
  for (std::size_t index = 0; index < role_prefixes().size(); ++index) {
    const auto kind = static_cast<RoleKind>(index);
    const auto& prefix = role_prefixes()[index];
    if (const auto type = input[prefix + "Type"])
      type->parsed([&](const std::string& name) { draft.set_machine(kind, name); });
    if (const auto count = input[prefix + "Count"]) draft.set_count(kind, count->integer(0, kMaxReplicas));
    if (const auto config = input[prefix + "Config"]) read_replica_config(*config, kind, draft);
  }
}

void read_scheduling(const Field& map, Draft& draft) {
  const Fields fields(map, {"maxRunningTime", "maxWaitTime", "priority", "resilientToWorkerRestart", "strategy"});
  if (const auto field = fields["maxRunningTime"]) draft.spec.max_run_time = field->parsed(parse_duration);
  if (const auto field = fields["strategy"]) read_strategy(*field, draft);
  read_google_settings(fields, {"maxWaitTime", "priority", "resilientToWorkerRestart"}, draft);
}

void read_training_input(const Field& map, Draft& draft) {
  auto keys = split(
      "scaleTier region jobDir packageUris pythonModule args runtimeVersion pythonVersion useChiefInTfConfig "
      "hyperparameters nasJobSpec scheduling serviceAccount network enableWebAccess encryptionConfig",
      " ");
  for (const auto& prefix : role_prefixes()) {
    append(keys, {prefix + "Type", prefix + "Config"});
    if (prefix != "master") keys.push_back(prefix + "Count");
  }
  const Fields input(map, keys);
  for (const std::string_view key : {"hyperparameters", "nasJobSpec"}) {
    if (const auto field = input[key])
      throw field->error("train does not run searches", "remove this key, and submit one job for each trial");
  }
  auto& spec = draft.spec;
  input.read("region", spec.region);
  input.read("jobDir", spec.job_dir);
  input.read("runtimeVersion", spec.runtime_version);
  input.read("pythonVersion", spec.python_version);
  draft.runtime_given = draft.runtime_given || input["runtimeVersion"];
  if (const auto field = input["packageUris"]) spec.code.packages = field->texts();
  if (const auto field = input["pythonModule"]) spec.program = {Program::Kind::module, {field->text()}};
  if (const auto field = input["args"]) spec.args = field->texts();
  if (const auto field = input["useChiefInTfConfig"]) draft.use_chief = field->boolean();
  read_machines(input, draft);
  if (const auto field = input["scheduling"]) read_scheduling(*field, draft);
  if (const auto field = input["encryptionConfig"]) read_encryption(*field, draft);
  read_google_settings(input, {"serviceAccount", "network", "enableWebAccess"}, draft);
}

}  // namespace

void read_ai_platform_config(const Field& file, Draft& draft) {
  const Fields fields(file, {"jobId", "labels", "trainingInput"});
  fields.read("jobId", draft.spec.name);
  if (const auto field = fields["labels"]) draft.config_labels = field->text_map();
  if (const auto field = fields["trainingInput"]) read_training_input(*field, draft);
}

}  // namespace train::cli
