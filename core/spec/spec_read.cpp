#include <fmt/format.h>

#include "core/catalog/accelerators.hpp"
#include "core/catalog/google_settings.hpp"
#include "core/catalog/machines.hpp"
#include "core/spec/spec_file.hpp"

namespace train {
namespace {

constexpr int kLargestCount = 100'000;

Strings with_program_keys(Strings keys) {
  append(keys, program_kind_names());
  return keys;
}

std::optional<Program> read_program(const Fields& fields) {
  std::optional<Program> program;
  for (std::size_t index = 0; index < program_kind_names().size(); ++index) {
    const auto field = fields[program_kind_names()[index]];
    const auto kind = static_cast<Program::Kind>(index);
    if (!field || (kind == Program::Kind::entrypoint && !field->boolean())) continue;
    if (program) throw field->error("a second program is given", "keep one of module, script, command and shell");
    program = {kind, {}};
    if (kind == Program::Kind::command) {
      program->words = field->texts();
    } else if (kind != Program::Kind::entrypoint) {
      program->words = {field->text()};
    }
  }
  return program;
}

void add_all(const std::optional<Field>& field, StringMap& map) {
  if (!field) return;
  for (const auto& [key, value] : field->text_map()) map[key] = value;
}

void read_count(const Fields& fields, std::string_view key, int least, int& count) {
  if (const auto field = fields[key]) count = field->integer(least, kLargestCount);
}

void read_duration(const Fields& fields, std::string_view key, std::optional<Seconds>& duration) {
  if (const auto field = fields[key]) duration = field->parsed(parse_duration);
}

std::vector<Field> items_of(const std::optional<Field>& field) { return field ? field->items() : std::vector<Field>(); }

Role read_role(const Field& map) {
  const Fields fields(map, with_program_keys({"replicas", "machineType", "cpu", "memory", "accelerator", "bootDisk",
                                              "image", "args", "env", "google"}));
  Role role;
  if (const auto field = fields["replicas"]) role.replicas = field->integer(0, kMaxReplicas);
  if (const auto field = fields["machineType"]) role.size = field->parsed(resolve_machine_type);
  if (const auto field = fields["cpu"]) role.size.millicpus = field->parsed(parse_millicpus);
  if (const auto field = fields["memory"]) role.size.memory_bytes = field->parsed(parse_bytes);
  if (const auto field = fields["accelerator"]) {
    const Fields accelerator(*field, {"type", "count"});
    role.size.accelerator = {.count = 1};
    if (const auto type = accelerator["type"]) role.size.accelerator.type = type->parsed(parse_gpu_type);
    read_count(accelerator, "count", 1, role.size.accelerator.count);
  }
  if (const auto field = fields["bootDisk"]) {
    const Fields disk(*field, {"type", "sizeGb"});
    disk.read("type", role.boot_disk_type);
    read_count(disk, "sizeGb", 1, role.boot_disk_gb);
  }
  fields.read("image", role.image);
  role.program = read_program(fields);
  if (const auto field = fields["args"]) role.args = field->texts();
  add_all(fields["env"], role.env);
  if (const auto field = fields["google"]) {
    const Fields checked(*field, {"gpuPartitionSize", "reservationAffinity", "lustreMounts"});
    role.provider_settings = field->value();
  }
  return role;
}

void read_code(const Field& map, Code& code) {
  const Fields fields(map, {"packagePath", "packages", "source", "requirements", "setup", "files"});
  fields.read("packagePath", code.package_path);
  if (const auto field = fields["packages"]) code.packages = field->texts();
  fields.read("source", code.source);
  fields.read("requirements", code.requirements);
  fields.read("setup", code.setup);
  for (const auto& item : items_of(fields["files"])) {
    ShippedFile file;
    if (item.value().is_map()) {
      const Fields entry(item, {"path", "replaces"});
      file.path = entry.required("path").text();
      entry.read("replaces", file.replaces);
    } else {
      file.path = item.text();
    }
    put_by_path(code.files, file);
  }
}

Tpu read_tpu(const Field& map) {
  const Fields fields(map, {"type", "topology", "chipsPerHost", "slices", "tfVersion"});
  Tpu tpu{.type = fields.required("type").text()};
  fields.read("topology", tpu.topology);
  read_count(fields, "chipsPerHost", 1, tpu.chips_per_host);
  read_count(fields, "slices", 1, tpu.slices);
  fields.read("tfVersion", tpu.tf_version);
  return tpu;
}

void read_what_runs(const Fields& fields, JobSpec& spec) {
  if (const auto field = fields["framework"]) spec.framework = field->parsed(parse_framework);
  fields.read("image", spec.image);
  fields.read("executorImage", spec.image_installs_packages);
  fields.read("runtimeVersion", spec.runtime_version);
  fields.read("pythonVersion", spec.python_version);
  if (const auto program = read_program(fields)) spec.program = *program;
  if (const auto field = fields["args"]) spec.args = field->texts();
  fields.read("jobDir", spec.job_dir);
  if (const auto field = fields["passJobDir"]) spec.pass_job_dir = field->boolean();
  fields.read("vertexOutputVariables", spec.sets_output_variables);
  fields.read("tfMaster", spec.tf_master);
  read_count(fields, "nprocPerNode", 1, spec.nproc_per_node);
  if (const auto field = fields["code"]) read_code(*field, spec.code);
  fields.read("stagingBucket", spec.staging);
}

void read_environment(const Fields& fields, JobSpec& spec) {
  add_all(fields["env"], spec.env);
  add_all(fields["labels"], spec.labels);
  for (const auto& item : items_of(fields["secrets"])) {
    item.parsed([&](const std::string& text) {
      const auto [name, source] = cut(text, "=");
      spec.secrets[name] = parse_secret_source(source);
    });
  }
}

void read_data(const Fields& fields, JobSpec& spec) {
  for (const auto& item : items_of(fields["mounts"])) {
    const Fields entry(item, {"source", "path", "readOnly", "secret"});
    Mount mount{.source = entry.required("source").text(), .path = entry.required("path").text()};
    entry.read("readOnly", mount.read_only);
    entry.read("secret", mount.secret);
    put_by_path(spec.mounts, mount);
  }
  add_all(fields["map"], spec.path_map);
  fields.read("storageSecret", spec.storage_secret);
  for (const auto& item : items_of(fields["scratch"])) {
    const Fields entry(item, {"size", "path"});
    put_by_path(spec.scratch, Scratch{entry.required("size").parsed(parse_bytes), entry.required("path").text()});
  }
}

void read_policy(const Fields& fields, JobSpec& spec) {
  fields.read("spot", spec.spot);
  read_count(fields, "maxRestarts", 0, spec.max_restarts);
  read_duration(fields, "maxRunTime", spec.max_run_time);
  read_duration(fields, "gracePeriod", spec.grace_period);
  read_duration(fields, "ttl", spec.ttl);
  if (const auto field = fields["success"]) spec.success = field->parsed(parse_success_rule);
  fields.read("queue", spec.queue);
  if (const auto field = fields["overlay"]; field && !field->members().empty()) spec.overlay = field->value();
}

void read_google(const Field& map, Value& settings) {
  Strings keys;
  for (const auto& setting : google_settings()) keys.emplace_back(setting.key);
  const Fields fields(map, keys);
  for (const auto& key : keys) {
    if (const auto field = fields[key]) read_google_setting(settings, key, *field);
  }
}

}  // namespace

void check_file_version(const Field& file) {
  for (const auto& version : file.members()) {
    if (camel_case(version.key()) != "apiVersion" || version.text() == kFileVersion) continue;
    throw version.error(fmt::format("this train reads {}, not '{}'", kFileVersion, version.text()),
                        version.text().starts_with("train/") ? "a newer train may have written this file" : "");
  }
}

void read_spec(const Field& file, JobSpec& spec) {
  check_file_version(file);
  const Fields fields(
      file,
      with_program_keys(split("apiVersion name framework image executorImage runtimeVersion pythonVersion args jobDir "
                              "passJobDir vertexOutputVariables tfMaster nprocPerNode code stagingBucket env "
                              "secrets labels roles tpu mounts map storageSecret scratch spot maxRestarts "
                              "maxRunTime gracePeriod ttl success queue overlay region google",
                              " ")));
  (void)fields.required("apiVersion");
  fields.read("name", spec.name);
  read_what_runs(fields, spec);
  read_environment(fields, spec);
  if (const auto field = fields["roles"]) {
    const Fields roles(*field, role_names());
    for (const auto& role : field->members()) {
      if (contains(role_names(), role.key())) spec.roles[parse_role(role.key())] = read_role(role);
    }
  }
  if (const auto field = fields["tpu"]) spec.tpu = read_tpu(*field);
  read_data(fields, spec);
  read_policy(fields, spec);
  fields.read("region", spec.region);
  if (const auto field = fields["google"]) read_google(*field, spec.provider_settings);
}

}  // namespace train
