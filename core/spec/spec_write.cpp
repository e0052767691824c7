#include "core/catalog/provider.hpp"
#include "core/spec/search_file.hpp"
#include "core/spec/spec_file.hpp"

namespace train {
namespace {

void write_program(Value& out, const Program& program) {
  const auto& key = name_of(program.kind);
  if (program.is_entrypoint()) {
    out.set(key, true);
  } else if (program.kind == Program::Kind::command) {
    out.set(key, program.words);
  } else {
    out.set(key, program.words.at(0));
  }
}

void write_count(Value& out, std::string_view key, int count) {
  if (count > 0) out.set(key, count);
}

void write_duration(Value& out, std::string_view key, const std::optional<Seconds>& duration) {
  if (duration) out.set(key, format_duration(*duration));
}

Value write_role(const Role& role) {
  Value out = Map{{"replicas", role.replicas}};
  out.set_unless_empty("machineType", role.size.machine_type);
  if (role.size.millicpus > 0) out.set("cpu", format_millicpus(role.size.millicpus));
  if (role.size.memory_bytes > 0) out.set("memory", format_quantity(role.size.memory_bytes));

  Value accelerator;
  accelerator.set_unless_empty("type", role.size.accelerator.type);
  write_count(accelerator, "count", role.size.accelerator.count);
  out.set_unless_empty("accelerator", accelerator);

  Value disk;
  disk.set_unless_empty("type", role.boot_disk_type);
  write_count(disk, "sizeGb", role.boot_disk_gb);
  out.set_unless_empty("bootDisk", disk);

  out.set_unless_empty("image", role.image);
  if (role.program) write_program(out, *role.program);
  if (role.args) out.set("args", *role.args);
  out.set_unless_empty("env", role.env);
  out.set_unless_empty("overlay", role.overlay);
  out.set_unless_empty(kProviderKey, role.provider_settings);
  return out;
}

Value write_code(const Code& code) {
  Value out;
  out.set_unless_empty("packagePath", code.package_path);
  out.set_unless_empty("packages", code.packages);
  out.set_unless_empty("source", code.source);
  out.set_unless_empty("install", code.installs_source);
  out.set_unless_empty("startIn", code.start_folder);
  out.set_unless_empty("extraDirs", code.extra_folders);
  out.set_unless_empty("requirements", code.requirements);
  out.set_unless_empty("extraRequirements", code.extra_requirements);
  out.set_unless_empty("setup", code.setup);
  out.set_unless_empty("bash", code.runs_scripts_with_bash);
  for (const auto& file : code.files) {
    Value entry = Map{{"path", file.path}};
    entry.set_unless_empty("replaces", file.replaces);
    out.slot("files").push(entry);
  }
  return out;
}

Value write_tpu(const Tpu& tpu) {
  Value out = Map{{"type", tpu.type}};
  out.set_unless_empty("topology", tpu.topology);
  write_count(out, "chipsPerHost", tpu.chips_per_host);
  if (tpu.slices > 1) out.set("slices", tpu.slices);
  out.set_unless_empty("tfVersion", tpu.tf_version);
  return out;
}

void write_data(Value& out, const JobSpec& spec) {
  for (const auto& mount : spec.mounts) {
    Value entry = Map{{"source", mount.source}, {"path", mount.path}};
    entry.set_unless_empty("readOnly", mount.read_only);
    if (mount.is_copy) entry.set("mode", "copy");
    entry.set_unless_empty("secret", mount.secret);
    out.slot("mounts").push(entry);
  }
  out.set_unless_empty("map", spec.path_map);
  out.set_unless_empty("storageSecret", spec.storage_secret);
  for (const auto& disk : spec.scratch) {
    out.slot("scratch").push(Map{{"size", format_quantity(disk.bytes)}, {"path", disk.path}});
  }
  out.set_unless_empty("saveDirs", spec.save_dirs);
  out.set_unless_empty("keepLogs", spec.keeps_logs);
  out.set_unless_empty("metricsDirs", spec.metrics_dirs);
}

void write_policy(Value& out, const JobSpec& spec) {
  out.set_unless_empty("spot", spec.spot);
  write_count(out, "maxRestarts", spec.max_restarts);
  write_duration(out, "maxRunTime", spec.max_run_time);
  write_duration(out, "gracePeriod", spec.grace_period);
  write_duration(out, "ttl", spec.ttl);
  if (spec.success) out.set("success", name_of(*spec.success));
  out.set_unless_empty("queue", spec.queue);
  out.set_unless_empty("overlay", spec.overlay);
}

void write_what_runs(Value& out, const JobSpec& spec) {
  if (spec.framework != Framework::none) out.set("framework", name_of(spec.framework));
  out.set_unless_empty("image", spec.image);
  out.set_unless_empty(kImageInstallsPackagesKey, spec.image_installs_packages);
  out.set_unless_empty("runtimeVersion", spec.runtime_version);
  out.set_unless_empty("pythonVersion", spec.python_version);
  if (!spec.program.is_entrypoint()) write_program(out, spec.program);
  out.set_unless_empty("args", spec.args);
  out.set_unless_empty("jobDir", spec.job_dir);
  if (spec.pass_job_dir) out.set("passJobDir", *spec.pass_job_dir);
  out.set_unless_empty(kOutputVariablesKey, spec.sets_output_variables);
  out.set_unless_empty("tfMaster", spec.tf_master);
  write_count(out, "nprocPerNode", spec.nproc_per_node);
  if (spec.nproc_is_auto) out.set("nprocPerNode", "auto");
  out.set_unless_empty("code", write_code(spec.code));
  out.set_unless_empty("stagingBucket", spec.staging);
}

void write_environment(Value& out, const JobSpec& spec) {
  out.set_unless_empty("env", spec.env);
  for (const auto& [name, source] : spec.secrets) {
    out.slot("secrets").push(source.from_caller() ? name : name + "=" + source.secret + "/" + source.key);
  }
  out.set_unless_empty("labels", spec.labels);
}

}  // namespace

Value write_spec(const JobSpec& spec) {
  Value out = Map{{"apiVersion", kFileVersion}, {"name", spec.name}};
  write_what_runs(out, spec);
  write_environment(out, spec);
  for (const auto& [kind, role] : spec.roles) out.slot("roles").set(name_of(kind), write_role(role));
  if (spec.tpu) out.set("tpu", write_tpu(*spec.tpu));
  write_data(out, spec);
  write_policy(out, spec);
  if (spec.search) out.set("search", write_search(*spec.search));
  out.set_unless_empty("region", spec.region);
  out.set_unless_empty(kProviderKey, write_provider_settings(spec.provider_settings));
  return out;
}

}  // namespace train
