#include <fmt/format.h>

#include "core/catalog/accelerators.hpp"
#include "core/catalog/machines.hpp"
#include "core/catalog/provider.hpp"
#include "core/spec/by_path.hpp"
#include "core/spec/masked_file.hpp"
#include "core/spec/misplaced_keys.hpp"
#include "core/spec/overlay_file.hpp"
#include "core/spec/search_file.hpp"
#include "core/spec/spec_file.hpp"

namespace train {
namespace {

constexpr int kLargestCount = 100'000;

// Each kind of program is a key of its own, in a job and in a role.
Strings with_program_keys(Strings keys) {
  append(keys, program_kind_names());
  return keys;
}

// clang-format off
Strings job_file_keys() {
  return with_program_keys({
      "apiVersion", kMaskedKey, "name",
      "framework", "image", kImageInstallsPackagesKey, "runtimeVersion", "pythonVersion", "args", "jobDir",
      "passJobDir", kOutputVariablesKey, "tfMaster", "nprocPerNode", "code", "stagingBucket",
      "env", "secrets", "labels",
      "roles", "tpu",
      "mounts", "map", "storageSecret", "scratch", "saveDirs", "keepLogs", "metricsDirs",
      "spot", "maxRestarts", "maxRunTime", "gracePeriod", "ttl", "success", "queue", "overlay", "search",
      "region", kProviderKey});
}
// clang-format on

Strings role_keys() {
  return with_program_keys({"replicas", "machineType", "cpu", "memory", "accelerator", "bootDisk", "image", "args",
                            "env", "overlay", kProviderKey});
}

// Like Fields::read, these leave their target alone if the key is absent.

void read_count(const Fields& fields, std::string_view key, int least, int& count) {
  if (const auto field = fields[key]) count = field->integer(least, kLargestCount);
}

void read_duration(const Fields& fields, std::string_view key, std::optional<Seconds>& duration) {
  if (const auto field = fields[key]) duration = field->parsed(parse_duration);
}

void read_into_map(const Fields& fields, std::string_view key, StringMap& map) {
  const auto field = fields[key];
  if (!field) return;
  for (const auto& [name, value] : field->text_map()) map[name] = value;
}

Strings read_program_words(Program::Kind kind, const Field& field) {
  if (kind == Program::Kind::entrypoint) return {};
  if (kind == Program::Kind::command) return field.texts();
  return {field.text()};
}

std::optional<Program> read_program(const Fields& fields) {
  using Kind = Program::Kind;
  std::optional<Program> program;
  for (const auto kind : {Kind::entrypoint, Kind::module, Kind::script, Kind::command, Kind::shell}) {
    const auto field = fields[name_of(kind)];
    if (!field) continue;
    if (kind == Kind::entrypoint && !field->boolean()) continue;

    if (program) throw field->error("a second program is given", "keep one of module, script, command and shell");
    program = Program{.kind = kind, .words = read_program_words(kind, *field)};
  }
  return program;
}

Accelerator read_accelerator(const Field& map) {
  const Fields fields(map, {"type", "count"});
  Accelerator accelerator{.count = 1};
  if (const auto field = fields["type"]) accelerator.type = field->parsed(parse_gpu_type);
  read_count(fields, "count", 1, accelerator.count);
  return accelerator;
}

// The machine type comes first, because the other keys override what it implies.
Size read_size(const Fields& fields) {
  Size size;
  if (const auto field = fields["machineType"]) size = field->parsed(resolve_machine_type);
  if (const auto field = fields["cpu"]) size.millicpus = field->parsed(parse_millicpus);
  if (const auto field = fields["memory"]) size.memory_bytes = field->parsed(parse_bytes);
  if (const auto field = fields["accelerator"]) size.accelerator = read_accelerator(*field);
  return size;
}

Role read_role(const Field& map) {
  const Fields fields(map, role_keys());
  Role role;
  if (const auto field = fields["replicas"]) role.replicas = field->integer(0, kMaxReplicas);
  role.size = read_size(fields);
  if (const auto field = fields["bootDisk"]) {
    const Fields disk(*field, {"type", "sizeGb"});
    disk.read("type", role.boot_disk_type);
    read_count(disk, "sizeGb", 1, role.boot_disk_gb);
  }

  fields.read("image", role.image);
  role.program = read_program(fields);
  if (const auto field = fields["args"]) role.args = field->texts();
  read_into_map(fields, "env", role.env);
  if (const auto field = fields["overlay"]) role.overlay = read_overlay(*field);
  if (const auto field = fields[kProviderKey]) role.provider_settings = read_provider_role_settings(*field);
  return role;
}

void read_roles(const Field& map, JobSpec& spec) {
  const Fields refuses_unknown_roles(map, role_names());
  for (const auto& member : map.members()) {
    // The other keys start with "x-".
    if (contains(role_names(), member.key())) spec.roles[parse_role(member.key())] = read_role(member);
  }
}

// A path alone, or a map.
ShippedFile read_shipped_file(const Field& item) {
  if (!item.value().is_map()) return {.path = item.text()};

  const Fields fields(item, {"path", "replaces"});
  ShippedFile file{.path = fields.required("path").text()};
  fields.read("replaces", file.replaces);
  return file;
}

void read_code(const Field& map, Code& code) {
  const Fields fields(map, {"packagePath", "packages", "source", "install", "startIn", "extraDirs", "requirements",
                            "extraRequirements", "setup", "bash", "files"});
  fields.read("packagePath", code.package_path);
  if (const auto field = fields["packages"]) code.packages = field->texts();
  fields.read("source", code.source);
  fields.read("install", code.installs_source);
  fields.read("startIn", code.start_folder);
  if (const auto field = fields["extraDirs"]) code.extra_folders = field->texts();
  fields.read("requirements", code.requirements);
  if (const auto field = fields["extraRequirements"]) code.extra_requirements = field->texts();
  fields.read("setup", code.setup);
  fields.read("bash", code.runs_scripts_with_bash);
  for (const auto& item : fields.items("files")) put_by_path(code.files, read_shipped_file(item));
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
  fields.read(kImageInstallsPackagesKey, spec.image_installs_packages);
  fields.read("runtimeVersion", spec.runtime_version);
  fields.read("pythonVersion", spec.python_version);

  if (const auto program = read_program(fields)) spec.program = *program;
  if (const auto field = fields["args"]) spec.args = field->texts();
  fields.read("jobDir", spec.job_dir);
  if (const auto field = fields["passJobDir"]) spec.pass_job_dir = field->boolean();
  fields.read(kOutputVariablesKey, spec.sets_output_variables);
  fields.read("tfMaster", spec.tf_master);
  if (const auto field = fields["nprocPerNode"]) {
    spec.nproc_is_auto = field->text() == "auto";
    spec.nproc_per_node = spec.nproc_is_auto ? 1 : field->integer(1, kLargestCount);
  }

  if (const auto field = fields["code"]) read_code(*field, spec.code);
  fields.read("stagingBucket", spec.staging);
}

// NAME, or NAME=SECRET/KEY.
std::pair<std::string, SecretSource> parse_secret_entry(const std::string& text) {
  const auto [name, source] = cut(text, "=");
  return {name, parse_secret_source(source)};
}

void read_environment(const Fields& fields, JobSpec& spec) {
  read_into_map(fields, "env", spec.env);
  read_into_map(fields, "labels", spec.labels);
  for (const auto& item : fields.items("secrets")) {
    const auto [name, source] = item.parsed(parse_secret_entry);
    spec.secrets[name] = source;
  }
}

Mount read_mount(const Field& map) {
  const Fields fields(map, {"source", "path", "readOnly", "mode", "secret"});
  Mount mount{.source = fields.required("source").text(), .path = fields.required("path").text()};
  fields.read("readOnly", mount.read_only);
  if (const auto field = fields["mode"]) mount.is_copy = field->parsed(parse_mount_mode_is_copy);
  fields.read("secret", mount.secret);
  return mount;
}

Scratch read_scratch(const Field& map) {
  const Fields fields(map, {"size", "path"});
  return {.bytes = fields.required("size").parsed(parse_bytes), .path = fields.required("path").text()};
}

void read_data(const Fields& fields, JobSpec& spec) {
  for (const auto& item : fields.items("mounts")) spec.mounts.push_back(read_mount(item));
  keep_last_by_path(spec.mounts);
  read_into_map(fields, "map", spec.path_map);
  fields.read("storageSecret", spec.storage_secret);
  for (const auto& item : fields.items("scratch")) put_by_path(spec.scratch, read_scratch(item));
  for (const auto& item : fields.items("saveDirs")) {
    add_once(spec.save_dirs, item.text());
  }
  fields.read("keepLogs", spec.keeps_logs);
  if (const auto field = fields["metricsDirs"]) spec.metrics_dirs = field->texts();
}

void read_policy(const Fields& fields, JobSpec& spec) {
  fields.read("spot", spec.spot);
  read_count(fields, "maxRestarts", 0, spec.max_restarts);
  read_duration(fields, "maxRunTime", spec.max_run_time);
  read_duration(fields, "gracePeriod", spec.grace_period);
  read_duration(fields, "ttl", spec.ttl);
  if (const auto field = fields["success"]) spec.success = field->parsed(parse_success_rule);
  fields.read("queue", spec.queue);

  if (const auto field = fields["overlay"]) {
    auto overlay = read_overlay(*field);
    if (!overlay.is_null()) spec.overlay = std::move(overlay);
  }
}

}  // namespace

void check_file_version(const Field& file) {
  for (const auto& member : file.members()) {
    if (camel_case(member.key()) != "apiVersion") continue;
    const auto& version = member.text();
    if (version == kFileVersion) continue;

    const auto* hint = version.starts_with("train/") ? "a newer train may have written this file" : "";
    throw member.error(fmt::format("this train reads {}, not '{}'", kFileVersion, version), hint);
  }
}

void read_spec(const Field& file, JobSpec& spec) {
  check_file_version(file);
  refuse_misplaced_keys(file);
  const Fields fields(file, job_file_keys());
  (void)fields.required("apiVersion");
  refuse_masked_job_file(file);

  fields.read("name", spec.name);
  read_what_runs(fields, spec);
  read_environment(fields, spec);
  if (const auto field = fields["roles"]) read_roles(*field, spec);
  if (const auto field = fields["tpu"]) spec.tpu = read_tpu(*field);
  read_data(fields, spec);
  read_policy(fields, spec);
  if (const auto field = fields["search"]) spec.search = read_search(*field);
  fields.read("region", spec.region);
  if (const auto field = fields[kProviderKey]) read_provider_settings(*field, spec.provider_settings);
}

}  // namespace train
