#include <fmt/format.h>

#include <algorithm>

#include "cli/flags/local_paths.hpp"
#include "cli/gcloud/gcloud_builder.hpp"
#include "core/os/paths.hpp"
#include "core/os/reach.hpp"

// https://cloud.google.com/sdk/gcloud/reference/ai/custom-jobs/create
namespace train::cli {
namespace {

constexpr const char* kLocalPackagePath = "local-package-path";

// The keys from which gcloud would build an image.
Strings local_code_keys() {
  return {kLocalPackagePath, "script", "requirements", "extra-packages", "extra-dirs", "output-image-uri"};
}

Strings pool_keys() {
  Strings keys{"machine-type", "replica-count",       "accelerator-type",   "accelerator-count",
               "tpu-topology", "container-image-uri", "executor-image-uri", "python-module"};
  append(keys, local_code_keys());
  return keys;
}

// Inside a pool, where commas separate the keys, a list is separated by semicolons.
Strings list_in(const StringMap& keys, const std::string& key) {
  auto items = split(lookup(keys, key), ";");
  std::erase(items, "");
  return items;
}

std::optional<int> count_in(const StringMap& keys, const std::string& key) {
  if (!keys.contains(key)) return std::nullopt;
  return static_cast<int>(parse_integer(keys.at(key), 1, kMaxReplicas));
}

void check_local_code_keys(const StringMap& keys, bool is_first_pool) {
  for (const auto& key : local_code_keys()) {
    if (!keys.contains(key)) continue;
    if (!is_first_pool) throw usage_error(fmt::format("only the first pool can have {}", key));
    if (!keys.contains(kLocalPackagePath)) throw usage_error(fmt::format("{} requires {}", key, kLocalPackagePath));
  }
}

// gcloud installs only a project that has a setup.py. A module that is not in the folder cannot run without its own.
bool needs_its_project(const StringMap& keys, const Path& folder) {
  if (!keys.contains("python-module") || !is_file(folder / "pyproject.toml")) return false;
  const auto package = cut(keys.at("python-module"), ".").first;
  const auto is_in = [&](const Path& parent) {
    return is_folder(parent / package) || is_file(parent / (package + ".py"));
  };
  return !is_in(folder) &&
         std::ranges::any_of(list_folder(folder), [&](const auto& name) { return is_in(folder / name); });
}

// The code that gcloud would put into an image is uploaded instead, and installed when the job starts.
void add_local_code(const StringMap& keys, Pool& pool, GcloudBuilder& builder) {
  auto& job = builder.job;
  const auto& folder = keys.at(kLocalPackagePath);
  auto& code = job.spec.code;
  code.source = folder;
  if (keys.contains("script")) pool.role.program = {Program::Kind::script, {join_path(folder, keys.at("script"))}};

  const auto requirements_file = join_path(folder, "requirements.txt");
  if (is_file(requirements_file)) {
    // From here on it counts as a file that the user has named.
    Reach::around(folder, builder.allowed_outside).require(requirements_file);
    code.requirements = requirements_file;
  }

  code.extra_requirements = list_in(keys, "requirements");
  code.extra_folders = list_in(keys, "extra-dirs");
  code.runs_scripts_with_bash = keys.contains("script") && !keys.at("script").ends_with(".py");
  code.installs_source = is_file(join_path(folder, "setup.py")) || needs_its_project(keys, folder);

  for (const auto& package : list_in(keys, "extra-packages")) pool.packages.push_back(join_path(folder, package));
  if (keys.contains("output-image-uri")) job.notices.ignored("output-image-uri is ignored: train builds no image");
}

Pool pool_from_keys(const StringMap& keys, GcloudBuilder& builder) {
  Pool pool;
  pool.role.replicas = count_in(keys, "replica-count").value_or(1);
  set_pool_machine(pool, {.machine_type = lookup(keys, "machine-type"),
                          .accelerator_type = lookup(keys, "accelerator-type"),
                          .accelerator_count = count_in(keys, "accelerator-count"),
                          .tpu_topology = lookup(keys, "tpu-topology")});

  if (keys.contains("container-image-uri") && keys.contains("executor-image-uri")) {
    throw usage_error("give either container-image-uri or executor-image-uri");
  }
  if (keys.contains("script") && keys.contains("python-module"))
    throw usage_error("give either script or python-module");
  pool.role.image = lookup(keys, keys.contains("container-image-uri") ? "container-image-uri" : "executor-image-uri");
  if (keys.contains("python-module")) pool.role.program = {Program::Kind::module, {keys.at("python-module")}};

  check_local_code_keys(keys, builder.pools.empty());
  if (keys.contains(kLocalPackagePath)) add_local_code(keys, pool, builder);

  // Later pools share the first one's code, and run its program unless they name something else.
  if (const auto* first = builder.pools.first()) {
    pool.packages = first->packages;
    if (pool.role.image.empty() && !pool.role.program) pool.role.program = first->role.program;
  }
  return pool;
}

void add_pool(GcloudBuilder& builder, const FlagValue& value) {
  if (!builder.layer.has_pools && !builder.pools.empty()) {
    builder.pools.clear();
    builder.job.notices.warn(
        "--worker-pool-spec replaces all the pools of the config, with their arguments and variables");
  }
  builder.layer.has_pools = true;

  // An empty value skips that position's role.
  const auto keys = value.record(pool_keys());
  builder.pools.add(keys.empty() ? std::nullopt : std::optional(pool_from_keys(keys, builder)));
  builder.pools.apply_to(builder.job);
}

std::optional<Span> find_local_package_path(const std::string& item) {
  return find_record_value(item, kLocalPackagePath);
}

std::string veto_local_code(const FlagValue& value) {
  const auto has_path = [&](const std::string& item) { return !location_in(*value.flag, item).empty(); };
  return std::ranges::any_of(value.items, has_path) ? "a pool with local code" : "";
}

void add_package_uris(GcloudBuilder& builder, const FlagValue& value) {
  auto& spec = builder.job.spec;
  const bool runs_module = spec.program.kind == Program::Kind::module || builder.pools.first_with_module();
  const bool flag_pools_run_module = builder.layer.has_pools && runs_module;
  if (builder.pools.empty() || flag_pools_run_module) {
    builder.pools.add_packages(spec, value.items);
    return;
  }
  builder.job.notices.ignored(
      "--python-package-uris is ignored, as by gcloud: it applies only to a --worker-pool-spec with python-module");
}

// The first --args of a layer replaces the arguments, and later ones add to them.
void add_args(GcloudBuilder& builder, const FlagValue& value) {
  auto& job = builder.job;
  if (!job.layer.has_args) job.set_args({});
  job.layer.has_args = true;
  append(job.spec.args, value.items);
}

void set_display_name(GcloudBuilder& builder, const FlagValue& value) {
  builder.job.spec.name = value.text();
  builder.layer.has_display_name = true;
}

}  // namespace

const GcloudFlags& vertex_flags() {
  constexpr std::string_view kPoolHelp =
      "A worker pool: chief, worker, ps and evaluator, in that order. Keys: machine-type, replica-count, "
      "accelerator-type, accelerator-count, container-image-uri, executor-image-uri, python-module, "
      "local-package-path, script";
  static const GcloudFlags kFlags{
      {text_flag(kVertexGroup, "display-name", "NAME", "The job's name"), set_display_name},
      {record_flag(kVertexGroup, "worker-pool-spec", "KEY=VALUE,...", kPoolHelp)
           .repeating_as_one_value()
           .allowing_empty()
           .path(find_local_package_path)
           .vetoed_in_projects(veto_local_code),
       add_pool},
      {list_flag(kVertexGroup, "python-package-uris", "URI,...", "Packages for pools with python-module").path_or_uri(),
       add_package_uris},
      {list_flag(kVertexGroup, "args", "ARG,...", "The program's arguments, like those after --")
           .repeating_as_one_value()
           .allowing_empty()
           .free_text(),
       add_args},
  };
  return kFlags;
}

}  // namespace train::cli
