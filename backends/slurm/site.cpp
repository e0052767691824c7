#include "backends/slurm/site.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/catalog/accelerators.hpp"

namespace train::slurm {
namespace {

// Whether the site's name has the "80" of a100-80gb.
bool names_variant(const std::string& name, const std::string& type) {
  const auto variant = cut(gpu_model(type), "-").second;
  return !variant.empty() && contains(lower(name), variant.substr(0, 2));
}

std::string name_gpu_type(const std::string& type, const Strings& names, Notices& notices) {
  if (const auto name = match_gpu_name(type, names)) {
    // An h100 always has 80 GB, but an a100 need not.
    const auto [model, variant] = cut(gpu_model(type), "-");
    if (!variant.empty() && contains(gpu_models(), model) && !names_variant(*name, type))
      notices.warn(fmt::format("this cluster has no GPU called {}, so the job gets its {}", gpu_model(type), *name));
    return *name;
  }
  if (contains(names, "")) {
    notices.ignored(fmt::format(
        "this cluster does not say which of its GPUs are {}, so any will do; --partition or --constraint may choose",
        gpu_model(type)));
    return "";
  }
  throw Error(
      ErrorKind::rejected, fmt::format("this cluster has no {} GPUs", gpu_model(type)),
      names.empty()
          ? "it has no GPUs at all"
          : fmt::format("it has {}; --gpu N takes any, and --sbatch-option gpus-per-node=TYPE:N one by its own name",
                        join(names, ", ")));
}

}  // namespace

// The types in lines such as "gpu:a100:2(S:0-1),gpu:t4:1". A GPU with no type gives "".
Strings site_gpu_names(LoginNode& node) {
  Strings names;
  const auto output =
      node.require(node.unset_command({"SINFO_"}) + "sinfo --noheader --format=%G", "ask Slurm for its GPUs");
  for (const auto& resource : split(replace_all(output, "\n", ","), ",")) {
    const auto parts = split(cut(trim(resource), "(").first, ":");
    const auto name = parts.size() > 2 ? parts[1] : "";
    if (parts.front() == "gpu" && !contains(names, name)) names.push_back(name);
  }
  // sinfo's order changes with the nodes' states.
  std::ranges::sort(names);
  return names;
}

ContainerRuntime find_container_runtime(LoginNode& node) {
  const auto found =
      node.run("srun --help | grep -q -e --container-image && echo pyxis || command -v apptainer").output;
  if (found.empty()) return ContainerRuntime::none;
  return trim(found) == "pyxis" ? ContainerRuntime::pyxis : ContainerRuntime::apptainer;
}

std::optional<std::string> match_gpu_name(const std::string& type, const Strings& names) {
  const auto model = cut(gpu_model(type), "-").first;
  const auto words_of = [](const std::string& name) { return split(kebab_case(name), "-"); };
  std::optional<std::string> best;
  for (const auto& name : names) {
    // A slice of a GPU is called like a100_3g.20gb.
    if (!contains(words_of(name), model) || contains(name, ".")) continue;
    if (names_variant(name, type) || lower(name) == gpu_model(type)) return name;
    if (!best || name.size() < best->size()) best = name;
  }
  return best;
}

Facts discover_facts(LoginNode& node, const JobSpec& spec, const Settings& settings, Notices& notices) {
  Facts facts{.home = node.home(), .start_folder = node.start_folder()};
  if (!spec.image.empty() && !settings.runtime) facts.runtime = find_container_runtime(node);

  std::optional<Strings> names;
  for (const auto& [kind, role] : spec.roles) {
    const auto& type = role.size.accelerator.type;
    if (type.empty()) continue;
    if (!names) names = site_gpu_names(node);
    facts.gpu_names[type] = name_gpu_type(type, *names, notices);
  }
  return facts;
}

}  // namespace train::slurm
