#include <array>

#include "cli/gcloud/config.hpp"
#include "cli/gcloud/config_parts.hpp"
#include "cli/gcloud/machines.hpp"
#include "cli/gcloud/search_config.hpp"

namespace train::cli {
namespace {

// Each role has the keys PREFIXType, PREFIXConfig and, except for the master, PREFIXCount.
struct RoleKeys {
  RoleKind kind;
  std::string_view prefix;

  [[nodiscard]] std::string key(std::string_view suffix) const { return std::string(prefix).append(suffix); }
};

constexpr std::array<RoleKeys, 4> kRoleKeys{{{RoleKind::chief, "master"},
                                             {RoleKind::worker, "worker"},
                                             {RoleKind::ps, "parameterServer"},
                                             {RoleKind::evaluator, "evaluator"}}};

void read_accelerator_config(const Field& map, RoleKind kind, JobSpecBuilder& job) {
  const Fields fields(map, Strings{"type", "count"});
  const int count = fields.required("count").integer(0, kLargestGcloudCount);
  if (count == 0) return;
  fields.required("type").parsed([&](const std::string& type) { set_role_accelerator(job, kind, type, count); });
}

// The master's container is the job's, and so the default for the other roles.
void read_master_container(const Fields& config, GcloudBuilder& builder) {
  auto& spec = builder.job.spec;
  if (const auto image = config["imageUri"]) {
    spec.image = image->text();
    builder.has_custom_container = true;
  }
  if (const auto command = config["containerCommand"]) spec.program = {Program::Kind::command, command->texts()};
  if (const auto args = config["containerArgs"]) {
    if (!spec.args.empty()) throw args->error("give either this or trainingInput's args");
    spec.args = args->texts();
  }
}

void read_role_container(const Fields& config, const JobSpec& spec, Role& role) {
  config.read("imageUri", role.image);
  // The master's command was written for the master's image, so another image runs its own entrypoint.
  const bool has_other_image = !role.image.empty() && role.image != spec.image;
  if (has_other_image && spec.program.kind == Program::Kind::command) role.program = Program();

  if (const auto command = config["containerCommand"]) role.program = {Program::Kind::command, command->texts()};
  if (const auto args = config["containerArgs"]) role.args = args->texts();
}

void read_replica_config(const Field& map, RoleKind kind, GcloudBuilder& builder) {
  const Fields config(
      map, {"imageUri", "acceleratorConfig", "tpuTfVersion", "diskConfig", "containerCommand", "containerArgs"});
  auto& spec = builder.job.spec;
  if (const auto field = config["acceleratorConfig"]) read_accelerator_config(*field, kind, builder.job);
  if (const auto field = config["tpuTfVersion"]) {
    if (!spec.tpu) throw field->error("the job has no TPU", "set workerType: cloud_tpu");
    spec.tpu->tf_version = field->text();
  }

  auto& role = builder.job.roles.role(kind);
  if (const auto field = config["diskConfig"]) read_boot_disk(*field, role);
  if (kind == RoleKind::chief) {
    read_master_container(config, builder);
  } else {
    read_role_container(config, spec, role);
  }
}

void read_machines(const Fields& input, GcloudBuilder& builder) {
  auto& job = builder.job;
  // A config that lays out the machines replaces a target's layout.
  if (input["scaleTier"] || input["masterType"] || input["workerCount"]) job.roles.clear();
  if (const auto tier = input["scaleTier"]) tier->parsed([&](const std::string& name) { set_scale_tier(job, name); });

  for (const auto& role : kRoleKeys) {
    if (const auto type = input[role.key("Type")]) {
      type->parsed([&](const std::string& name) { set_role_machine(job, role.kind, name); });
    }
    if (const auto count = input[role.key("Count")]) job.roles.set_count(role.kind, count->integer(0, kMaxReplicas));
    if (const auto config = input[role.key("Config")]) read_replica_config(*config, role.kind, builder);
  }
}

void read_training_scheduling(const Field& map, JobSpec& spec) {
  const Fields fields(map, {"maxRunningTime", "maxWaitTime", "priority", "resilientToWorkerRestart", "strategy"});
  if (const auto field = fields["maxRunningTime"]) spec.max_run_time = field->parsed(parse_duration);
  if (const auto field = fields["strategy"]) read_scheduling_strategy(*field, spec);
  read_google_settings(fields, {"maxWaitTime", "priority", "resilientToWorkerRestart"}, spec);
}

Strings training_input_keys() {
  Strings keys{"scaleTier",       "region",        "jobDir",
               "packageUris",     "pythonModule",  "args",
               "runtimeVersion",  "pythonVersion", "useChiefInTfConfig",
               "hyperparameters", "nasJobSpec",    "scheduling",
               "serviceAccount",  "network",       "enableWebAccess",
               "encryptionConfig"};
  for (const auto& role : kRoleKeys) {
    append(keys, {role.key("Type"), role.key("Config")});
    if (role.kind != RoleKind::chief) keys.push_back(role.key("Count"));
  }
  return keys;
}

void read_training_input(const Field& map, GcloudBuilder& builder) {
  const Fields input(map, training_input_keys());
  if (const auto field = input["nasJobSpec"]) throw field->error("train does not run architecture searches");

  auto& spec = builder.job.spec;
  input.read("region", spec.region);
  input.read("jobDir", spec.job_dir);
  input.read("runtimeVersion", spec.runtime_version);
  input.read("pythonVersion", spec.python_version);
  if (input["runtimeVersion"]) builder.has_runtime_version = true;
  if (const auto field = input["packageUris"]) spec.code.packages = field->texts();
  if (const auto field = input["pythonModule"]) spec.program = {Program::Kind::module, {field->text()}};
  if (const auto field = input["args"]) spec.args = field->texts();
  if (const auto field = input["useChiefInTfConfig"]) builder.use_chief_in_tf_config = field->boolean();

  if (const auto field = input["hyperparameters"]) spec.search = read_hyperparameters(*field, builder.job.notices);

  read_machines(input, builder);
  if (const auto field = input["scheduling"]) read_training_scheduling(*field, spec);
  if (const auto field = input["encryptionConfig"]) read_encryption(*field, spec);
  read_google_settings(input, {"serviceAccount", "network", "enableWebAccess"}, spec);
}

}  // namespace

void apply_ai_platform_config(const Field& file, GcloudBuilder& builder) {
  const Fields fields(file, {"jobId", "labels", "trainingInput"});
  fields.read("jobId", builder.job.spec.name);
  if (const auto field = fields["labels"]) builder.config_labels = field->text_map();
  if (const auto field = fields["trainingInput"]) read_training_input(*field, builder);
}

}  // namespace train::cli
