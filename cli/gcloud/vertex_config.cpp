#include <fmt/format.h>

#include <algorithm>

#include "cli/gcloud/config.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/catalog/google_settings.hpp"
#include "core/catalog/machines.hpp"
#include "core/catalog/tpus.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

// Vertex puts earlier variables in place of $(NAME), and reads $$(NAME) as the text $(NAME).
std::string expand(std::string_view text, const StringMap& earlier) {
  std::string result;
  while (!text.empty() && result.size() < kMiB) {
    const auto end = text.starts_with("$(") ? text.find(')') : std::string_view::npos;
    const auto known =
        end == std::string_view::npos ? earlier.end() : earlier.find(std::string(text.substr(2, end - 2)));
    if (text.starts_with("$$(")) {
      result += "$(";
      text.remove_prefix(3);
    } else if (known != earlier.end()) {
      result += known->second;
      text.remove_prefix(end + 1);
    } else {
      result += text[0];
      text.remove_prefix(1);
    }
  }
  return result;
}

void read_args_and_env(const Fields& task, Role& role) {
  if (const auto args = task["args"]) role.args = args->texts();
  const auto env = task["env"];
  if (!env) return;
  if (env->items().size() > 100) throw env->error("a pool has at most 100 variables");
  for (const auto& item : env->items()) {
    const Fields variable(item, Strings{"name", "value"});
    std::string value;
    variable.read("value", value);
    value = expand(value, role.env);
    role.env[variable.required("name").text()] = value;
  }
}

void read_machine(const Field& map, Pool& pool) {
  const Fields fields(map, {"machineType", "acceleratorType", "acceleratorCount", "tpuTopology", "gpuPartitionSize",
                            "reservationAffinity"});
  StringMap names;
  for (const auto* key : {"machineType", "acceleratorType", "tpuTopology"}) fields.read(key, names[key]);
  const auto count = fields["acceleratorCount"];
  const int accelerators = count ? count->integer(0, 100'000) : -1;
  try {
    set_pool_machine(pool, names["machineType"], names["acceleratorType"], accelerators, names["tpuTopology"]);
  } catch (const Error& error) {
    throw error.at(map.location());
  }
  for (const auto* key : {"gpuPartitionSize", "reservationAffinity"}) {
    if (const auto field = fields[key]) pool.role.provider_settings.set(key, field->value());
  }
}

std::optional<Pool> read_pool(const Field& map) {
  if (map.members().empty()) return std::nullopt;
  const Fields fields(map, {"replicaCount", "machineSpec", "diskSpec", "nfsMounts", "lustreMounts", "containerSpec",
                            "pythonPackageSpec"});
  Pool pool;
  auto& role = pool.role;
  if (const auto field = fields["replicaCount"]) role.replicas = field->integer(0, kMaxReplicas);
  if (const auto field = fields["machineSpec"]) read_machine(*field, pool);
  if (const auto field = fields["diskSpec"]) read_boot_disk(*field, role);
  if (const auto field = fields["lustreMounts"]) role.provider_settings.set("lustreMounts", field->value());
  if (const auto field = fields["nfsMounts"]) {
    for (const auto& item : field->items()) {
      const Fields mount(item, {"server", "path", "mountPoint"});
      pool.mounts.push_back({"nfs://" + mount.required("server").text() + join_path("/", mount.required("path").text()),
                             normal_path("/mnt/nfs/" + mount.required("mountPoint").text())});
    }
  }
  if (const auto field = fields["containerSpec"]) {
    if (fields["pythonPackageSpec"]) throw field->error("give either this or pythonPackageSpec");
    const Fields task(*field, {"imageUri", "command", "args", "env"});
    task.read("imageUri", role.image);
    if (const auto command = task["command"]; command && !command->value().empty())
      role.program = {Program::Kind::command, command->texts()};
    read_args_and_env(task, role);
  } else if (const auto package = fields["pythonPackageSpec"]) {
    const Fields task(*package, {"executorImageUri", "packageUris", "pythonModule", "args", "env"});
    task.read("executorImageUri", role.image);
    if (const auto uris = task["packageUris"]) pool.packages = uris->texts();
    role.program = {Program::Kind::module, {task.required("pythonModule").text()}};
    read_args_and_env(task, role);
  }
  return role.replicas == 0 ? std::nullopt : std::optional(pool);
}

void read_vertex_scheduling(const Field& map, Draft& draft) {
  const Fields fields(map, {"timeout", "restartJobOnWorkerRestart", "disableRetries", "maxWaitDuration", "strategy"});
  if (const auto field = fields["timeout"]) draft.spec.max_run_time = field->parsed(parse_duration);
  if (const auto field = fields["strategy"]) read_strategy(*field, draft);
  if (const auto field = fields["maxWaitDuration"])
    read_google_setting(draft.spec.provider_settings, "maxWaitTime", *field);
  read_google_settings(fields, Strings{"restartJobOnWorkerRestart", "disableRetries"}, draft);
}

void read_job_spec(const Field& map, Draft& draft) {
  const auto settings = vertex_job_keys();
  auto keys = settings;
  append(keys, {"workerPoolSpecs", "baseOutputDirectory", "scheduling"});
  const Fields fields(map, keys);
  if (const auto field = fields["workerPoolSpecs"]) {
    draft.pools.clear();
    for (const auto& item : field->items()) draft.pools.push_back(read_pool(item));
    try {
      draft.use_pools();
    } catch (const Error& error) {
      throw error.at(field->location());
    }
  }
  if (const auto field = fields["baseOutputDirectory"]) {
    draft.spec.job_dir = Fields(*field, {"outputUriPrefix"}).required("outputUriPrefix").text();
    draft.spec.sets_output_variables = true;
    draft.passes_job_dir = false;
  }
  if (const auto field = fields["scheduling"]) read_vertex_scheduling(*field, draft);
  read_google_settings(fields, settings, draft);
}

}  // namespace

void set_pool_machine(Pool& pool, const std::string& machine_type, const std::string& accelerator_type,
                      int accelerator_count, const std::string& tpu_topology) {
  pool.tpu = tpu_of_machine(lower(machine_type));
  const bool tpu_node = replace_all(lower(machine_type), "_", "-") == "cloud-tpu";
  if (!pool.tpu)
    pool.tpu = tpu_of_accelerator(accelerator_type, !tpu_topology.empty()   ? 0
                                                    : accelerator_count > 0 ? accelerator_count
                                                                            : 8);
  if (pool.tpu) {
    const int chips = pool.tpu->chips_per_host;
    pool.tpu->topology = tpu_topology;
    if (chips > 0 && tpu_topology.empty()) pool.tpu->topology = chips == 1 ? "1x1" : chips == 4 ? "2x2" : "2x4";
    return;
  }
  if (tpu_node || !tpu_topology.empty())
    throw usage_error("the TPU's type is missing", "name an accelerator type such as TPU_V3, or a TPU machine type");
  if (!machine_type.empty()) pool.role.size = resolve_machine_type(machine_type);
  if (accelerator_type.empty() || upper(accelerator_type) == "ACCELERATOR_TYPE_UNSPECIFIED") {
    if (accelerator_count > 0) throw usage_error("an accelerator count needs its type");
  } else if (accelerator_count != 0) {
    pool.role.size.accelerator = {parse_gpu_type(accelerator_type), std::max(1, accelerator_count)};
  }
}

void read_vertex_config(const Field& file, Draft& draft) {
  if (!file.value().has("jobSpec") && !file.value().has("job_spec")) {
    read_job_spec(file, draft);
    return;
  }
  const Fields job(file, {"displayName", "jobSpec", "labels", "encryptionSpec"});
  job.read("displayName", draft.spec.name);
  if (const auto field = job["labels"]) draft.config_labels = field->text_map();
  if (const auto field = job["encryptionSpec"]) read_encryption(*field, draft);
  read_job_spec(job.required("jobSpec"), draft);
}

}  // namespace train::cli
