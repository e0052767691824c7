#include <fmt/format.h>

#include "cli/gcloud/config.hpp"
#include "cli/job/job_flags.hpp"
#include "core/os/paths.hpp"

namespace train::cli {
namespace {

// gcloud would build an image from these keys. The same code travels as an archive.
void read_local_code(const StringMap& keys, Pool& pool, Draft& draft) {
  const auto folder = lookup(keys, "local-package-path");
  for (const auto* key :
       {"local-package-path", "script", "requirements", "extra-packages", "extra-dirs", "output-image-uri"}) {
    if (!keys.contains(key)) continue;
    if (!draft.pools.empty()) throw usage_error(fmt::format("only the first pool takes {}", key));
    if (folder.empty()) throw usage_error(fmt::format("{} needs local-package-path", key));
  }
  if (folder.empty()) return;
  auto& code = draft.spec.code;
  code.source = folder;
  if (keys.contains("script")) pool.role.program = {Program::Kind::script, {join_path(folder, keys.at("script"))}};
  if (const auto file = join_path(folder, "requirements.txt"); is_regular_file(file)) code.requirements = file;
  Strings installs;
  for (const auto& requirement : split(lookup(keys, "requirements"), ";")) {
    if (!requirement.empty()) installs.push_back(shell_quote(requirement));
  }
  if (is_regular_file(join_path(folder, "setup.py"))) installs.emplace_back(".");
  if (!installs.empty()) code.setup = "python3 -m pip install --quiet " + join(installs, " ");
  for (const auto& package : split(lookup(keys, "extra-packages"), ";")) {
    if (!package.empty()) pool.packages.push_back(join_path(folder, package));
  }
  if (keys.contains("output-image-uri")) draft.notices.ignored("output-image-uri is ignored: train builds no image");
}

Pool read_pool(const StringMap& keys, Draft& draft) {
  Pool pool;
  const auto number = [&](const char* key, int otherwise) {
    return keys.contains(key) ? static_cast<int>(parse_integer(keys.at(key), 1, kMaxReplicas)) : otherwise;
  };
  pool.role.replicas = number("replica-count", 1);
  set_pool_machine(pool, lookup(keys, "machine-type"), lookup(keys, "accelerator-type"),
                   number("accelerator-count", -1), lookup(keys, "tpu-topology"));
  if (keys.contains("container-image-uri") && keys.contains("executor-image-uri")) {
    throw usage_error("give either container-image-uri or executor-image-uri");
  }
  if (keys.contains("script") && keys.contains("python-module"))
    throw usage_error("give either script or python-module");
  pool.role.image = lookup(keys, "container-image-uri") + lookup(keys, "executor-image-uri");
  if (keys.contains("python-module")) pool.role.program = {Program::Kind::module, {keys.at("python-module")}};
  read_local_code(keys, pool, draft);
  if (!draft.pools.empty() && draft.pools[0]) {
    const auto& first = *draft.pools[0];
    pool.packages = first.packages;
    if (pool.role.image.empty() && !pool.role.program) pool.role.program = first.role.program;
  }
  return pool;
}

void add_pool(Draft& draft, const Use& use) {
  if (!draft.has_applied(use.setting->name) && !std::exchange(draft.pools, {}).empty()) {
    draft.notices.warn("--worker-pool-spec replaces all the pools of the config, with their arguments and variables");
  }
  const auto keys =
      use.record(split("machine-type replica-count accelerator-type accelerator-count tpu-topology container-image-uri "
                       "executor-image-uri python-module local-package-path script output-image-uri requirements "
                       "extra-packages extra-dirs",
                       " "));
  auto pool = keys.empty() ? std::nullopt : std::optional(read_pool(keys, draft));
  draft.pools.push_back(std::move(pool));
  draft.use_pools();
}

void package_uris(Draft& draft, const Use& use) {
  const bool config_pools = !draft.pools.empty() && !draft.has_applied("worker-pool-spec");
  if (config_pools || (!draft.pools.empty() && draft.spec.program.kind != Program::Kind::module)) {
    draft.notices.ignored(
        "--python-package-uris is ignored, as by gcloud: it only serves a --worker-pool-spec with python-module");
  } else {
    append(draft.spec.code.packages, use.values);
  }
}

void add_args(Draft& draft, const Use& use) {
  if (!draft.has_applied("args")) draft.set_args({});
  append(draft.spec.args, use.values);
}

}  // namespace

std::vector<Flag> vertex_flags() {
  using enum Setting::Shape;

  auto pool = maybe_empty(repeating(shaped(
      record,
      {"worker-pool-spec", "KEY=VALUE,...",
       "A pool: chief, worker, ps, evaluator in turn. Keys: machine-type, replica-count, accelerator-type, "
       "accelerator-count, container-image-uri, executor-image-uri, python-module, local-package-path, script"})));
  return {
      {{"display-name", "NAME", "The job's name"},
       Group::vertex,
       [](Draft& draft, const Use& use) { draft.spec.name = use.text(); }},
      {local_path(pool), Group::vertex, add_pool},
      {local_path(shaped(list, {"python-package-uris", "URI,...", "Packages for pools with python-module"})),
       Group::vertex, package_uris},
      {maybe_empty(repeating(shaped(list, {"args", "ARG,...", "The program's arguments, as after --"}))), Group::vertex,
       add_args},
  };
}

}  // namespace train::cli
