#include <algorithm>

#include "cli/gcloud/config.hpp"
#include "cli/gcloud/config_parts.hpp"
#include "cli/gcloud/search_config.hpp"
#include "core/catalog/google_settings.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

// Vertex AI replaces $(NAME) with an earlier variable's value, and reads $$(NAME) as the text $(NAME).
std::string expand_references(std::string_view text, const StringMap& earlier) {
  std::string result;
  // The limit stops variables that double each other. A value that long is refused later.
  while (!text.empty() && std::ssize(result) < kMiB) {
    if (text.starts_with("$$(")) {
      result += "$(";
      text.remove_prefix(3);
      continue;
    }
    const auto closing = text.starts_with("$(") ? text.find(')') : std::string_view::npos;
    if (closing != std::string_view::npos) {
      const std::string name(text.substr(2, closing - 2));
      if (earlier.contains(name)) {
        result += earlier.at(name);
        text.remove_prefix(closing + 1);
        continue;
      }
    }
    result += text.front();
    text.remove_prefix(1);
  }
  return result;
}

void read_args_and_env(const Fields& task, Role& role) {
  if (const auto args = task["args"]) role.args = args->texts();
  const auto env = task["env"];
  if (!env) return;

  constexpr std::size_t kMaxVariables = 100;
  if (env->items().size() > kMaxVariables) throw env->error("a pool has at most 100 variables");
  for (const auto& item : env->items()) {
    const Fields variable(item, Strings{"name", "value"});
    std::string written;
    variable.read("value", written);
    const auto value = expand_references(written, role.env);
    role.env[variable.required("name").text()] = value;
  }
}

void read_machine_spec(const Field& map, Pool& pool) {
  const Fields fields(map, {"machineType", "acceleratorType", "acceleratorCount", "tpuTopology", "gpuPartitionSize",
                            "reservationAffinity"});
  PoolMachine machine;
  fields.read("machineType", machine.machine_type);
  fields.read("acceleratorType", machine.accelerator_type);
  fields.read("tpuTopology", machine.tpu_topology);
  if (const auto count = fields["acceleratorCount"]) machine.accelerator_count = count->integer(0, kLargestGcloudCount);
  try {
    set_pool_machine(pool, machine);
  } catch (const Error& error) {
    throw error.at(map.location());
  }

  for (const auto* key : {"gpuPartitionSize", "reservationAffinity"}) {
    if (const auto field = fields[key]) pool.role.provider_settings.set(key, field->value());
  }
}

Mount read_nfs_mount(const Field& map) {
  const Fields fields(map, {"server", "path", "mountPoint"});
  const auto server = fields.required("server").text();
  const auto exported = join_path("/", fields.required("path").text());
  // Vertex AI puts every NFS mount under this folder.
  return {.source = "nfs://" + server + exported,
          .path = normal_path("/mnt/nfs/" + fields.required("mountPoint").text())};
}

void read_container_spec(const Field& map, Role& role) {
  const Fields task(map, {"imageUri", "command", "args", "env"});
  task.read("imageUri", role.image);
  const auto command = task["command"];
  if (command && !command->value().empty()) role.program = {Program::Kind::command, command->texts()};
  read_args_and_env(task, role);
}

void read_python_package_spec(const Field& map, Pool& pool) {
  const Fields task(map, {"executorImageUri", "packageUris", "pythonModule", "args", "env"});
  task.read("executorImageUri", pool.role.image);
  if (const auto uris = task["packageUris"]) pool.packages = uris->texts();
  pool.role.program = {Program::Kind::module, {task.required("pythonModule").text()}};
  read_args_and_env(task, pool.role);
}

// Nothing for a pool that is empty or has no replicas, which skips that position's role.
std::optional<Pool> read_pool(const Field& map) {
  if (map.members().empty()) return std::nullopt;
  const Fields fields(map, {"replicaCount", "machineSpec", "diskSpec", "nfsMounts", "lustreMounts", "containerSpec",
                            "pythonPackageSpec"});
  Pool pool;
  if (const auto field = fields["replicaCount"]) pool.role.replicas = field->integer(0, kMaxReplicas);
  if (const auto field = fields["machineSpec"]) read_machine_spec(*field, pool);
  if (const auto field = fields["diskSpec"]) read_boot_disk(*field, pool.role);
  if (const auto field = fields["lustreMounts"]) pool.role.provider_settings.set("lustreMounts", field->value());
  if (const auto field = fields["nfsMounts"]) {
    for (const auto& item : field->items()) pool.mounts.push_back(read_nfs_mount(item));
  }

  const auto container = fields["containerSpec"];
  const auto package = fields["pythonPackageSpec"];
  if (container && package) throw container->error("give either this or pythonPackageSpec");
  if (container) read_container_spec(*container, pool.role);
  if (package) read_python_package_spec(*package, pool);

  if (pool.role.replicas == 0) return std::nullopt;
  return pool;
}

void read_pools(const Field& list, GcloudBuilder& builder) {
  builder.pools.clear();
  for (const auto& item : list.items()) builder.pools.add(read_pool(item));
  try {
    builder.pools.apply_to(builder.job);
  } catch (const Error& error) {
    throw error.at(list.location());
  }
}

void read_custom_job_scheduling(const Field& map, JobSpec& spec) {
  const Fields fields(map, {"timeout", "restartJobOnWorkerRestart", "disableRetries", "maxWaitDuration", "strategy"});
  if (const auto field = fields["timeout"]) spec.max_run_time = field->parsed(parse_duration);
  if (const auto field = fields["strategy"]) read_scheduling_strategy(*field, spec);
  if (const auto field = fields["maxWaitDuration"]) read_google_setting(spec.provider_settings, "maxWaitTime", *field);
  read_google_settings(fields, Strings{"restartJobOnWorkerRestart", "disableRetries"}, spec);
}

void read_custom_job_spec(const Field& map, GcloudBuilder& builder) {
  auto keys = vertex_job_keys();
  append(keys, {"workerPoolSpecs", "baseOutputDirectory", "scheduling", "labels"});
  const Fields fields(map, keys);

  auto& spec = builder.job.spec;
  if (const auto field = fields["workerPoolSpecs"]) read_pools(*field, builder);
  if (const auto field = fields["baseOutputDirectory"]) {
    // The program learns of this folder through AIP_MODEL_DIR, not through an argument.
    spec.job_dir = Fields(*field, {"outputUriPrefix"}).required("outputUriPrefix").text();
    spec.sets_output_variables = true;
    builder.passes_job_dir = false;
  }
  if (const auto field = fields["labels"]) {
    for (const auto& [key, value] : field->text_map()) builder.config_labels[key] = value;
  }
  if (const auto field = fields["scheduling"]) read_custom_job_scheduling(*field, spec);
  read_google_settings(fields, vertex_job_keys(), spec);
}

}  // namespace

void apply_vertex_config(const Field& file, GcloudBuilder& builder) {
  const auto has = [&](std::string_view key) {
    return std::ranges::any_of(file.members(), [&](const Field& member) { return camel_case(member.key()) == key; });
  };
  const bool is_search = has("studySpec") || has("trialJobSpec");
  if (!is_search && !has("jobSpec")) {
    read_custom_job_spec(file, builder);
    return;
  }

  const auto* spec_key = is_search ? "trialJobSpec" : "jobSpec";
  Strings keys{"displayName", spec_key, "labels", "encryptionSpec"};
  if (is_search) append(keys, {"studySpec", "maxTrialCount", "parallelTrialCount", "maxFailedTrialCount"});
  const Fields job(file, keys);
  if (is_search) builder.job.spec.search = read_tuning_job(job, builder.job.notices);
  job.read("displayName", builder.job.spec.name);
  if (const auto field = job["labels"]) builder.config_labels = field->text_map();
  if (const auto field = job["encryptionSpec"]) read_encryption(*field, builder.job.spec);
  read_custom_job_spec(job.required(spec_key), builder);
}

}  // namespace train::cli
