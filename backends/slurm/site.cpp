#include "backends/slurm/site.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/slurm/render.hpp"
#include "backends/slurm/submit.hpp"
#include "core/catalog/accelerators.hpp"

namespace train::slurm {
namespace {

using Result = CheckResult::Result;

// The types in lines such as "gpu:a100:2(S:0-1),gpu:t4:1". A GPU with no type gives "".
Strings site_gpu_names(LoginNode& node) {
  Strings names;
  const auto output = node.require("sinfo --noheader --format=%G", "ask Slurm for its GPUs");
  for (const auto& resource : split(replace_all(output, "\n", ","), ",")) {
    const auto parts = split(cut(trim(resource), "(").first, ":");
    const auto name = parts.size() > 2 ? parts[1] : "";
    if (parts.front() == "gpu" && !contains(names, name)) names.push_back(name);
  }
  return names;
}

std::string name_gpu_type(const std::string& type, const Strings& names, Notices& notices) {
  if (const auto name = match_gpu_name(type, names)) return *name;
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

ContainerRuntime find_container_runtime(LoginNode& node) {
  const auto found =
      node.run("srun --help | grep -q -e --container-image && echo pyxis || command -v apptainer").output;
  if (found.empty()) return ContainerRuntime::none;
  return trim(found) == "pyxis" ? ContainerRuntime::pyxis : ContainerRuntime::apptainer;
}

CheckResult check_release(LoginNode& node) {
  constexpr std::pair<std::int64_t, std::int64_t> kOldestRelease{20, 11};
  const auto version =
      split(trim(node.require("sinfo --version && sinfo --noheader >/dev/null", "reach Slurm")), " ").back();
  const auto [year, rest] = cut(version, ".");
  if (std::pair(to_integer(year).value_or(0), to_integer(cut(rest, ".").first).value_or(0)) >= kOldestRelease) {
    return {.subject = "slurm", .detail = "release " + version};
  }
  return {.result = Result::failure,
          .subject = "slurm",
          .detail = fmt::format("release {} is older than 20.11", version),
          .fix = "ask for an upgrade"};
}

CheckResult check_folder(LoginNode& node) {
  const auto folder = node.path_of("");
  const auto result = node.run(
      fmt::format("(umask 077 && mkdir -p {0}/jobs) && [ -w {0}/jobs ] && stat -f -c %T {0}", shell_quote(folder)));
  if (result.exit_code != 0) {
    return {.result = Result::failure,
            .subject = "folder",
            .detail = "you cannot write to " + folder,
            .fix = "give another --slurm-dir"};
  }
  if (folder.starts_with("/tmp/") || trim(result.output) == "tmpfs") {
    return {.result = Result::warning,
            .subject = "folder",
            .detail = folder + " is probably not shared with the nodes",
            .fix = "give a --slurm-dir that is"};
  }
  return {.subject = "folder", .detail = folder};
}

CheckResult check_job(LoginNode& node, const JobSpec& spec, const Settings& settings) {
  Job job{.spec = spec};
  job.spec.name = "train-doctor";
  job.spec.program = {Program::Kind::command, {"true"}};
  try {
    Notices notices;
    test_submit(node, render(job, settings, discover_facts(node, spec, settings, notices)));
    return {.subject = "job", .detail = "Slurm would accept one with these settings"};
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::rejected && error.kind() != ErrorKind::usage) throw;
    const auto partitions = join(split(trim(node.run("sinfo --noheader --format=%R | sort -u").output), "\n"), ", ");
    return {.result = Result::failure,
            .subject = "job",
            .detail = error.what(),
            .fix = error.hint().empty() ? "the partitions are " + partitions : error.hint()};
  }
}

CheckResult check_program_runner(LoginNode& node, const JobSpec& spec, const Settings& settings) {
  const auto runtime = settings.runtime ? *settings.runtime : find_container_runtime(node);
  if (!spec.image.empty() && runtime != ContainerRuntime::none) {
    return {.subject = "image",
            .detail = runtime == ContainerRuntime::pyxis ? "it runs in Pyxis" : "it runs in Apptainer"};
  }
  const auto python = settings.python.value_or("python3");
  const auto path = trim(node.run("command -v -- " + shell_quote(python)).output);
  if (!path.empty()) return {.subject = "python", .detail = path};
  return {.result = Result::warning,
          .subject = "python",
          .detail = "the login node has no " + python,
          .fix = "give --python with its path on the cluster"};
}

}  // namespace

std::optional<std::string> match_gpu_name(const std::string& type, const Strings& names) {
  // "a100" and "80gb", of which the second may be left out.
  const auto [model, variant] = cut(gpu_model(type), "-");
  const auto words_of = [](const std::string& name) { return split(replace_all(lower(name), "_", "-"), "-"); };
  std::optional<std::string> best;
  for (const auto& name : names) {
    // A slice of a GPU is called like a100_3g.20gb.
    if (!contains(words_of(name), model) || contains(name, ".")) continue;
    const bool has_variant = !variant.empty() && contains(lower(name), variant.substr(0, 2));
    if (has_variant || lower(name) == gpu_model(type)) return name;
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

std::vector<CheckResult> check_site(LoginNode& node, const JobSpec& spec, const Settings& settings) {
  std::vector<CheckResult> results;
  results.push_back(
      {.subject = "login", .detail = trim(node.require(R"sh(echo "$(id -un) on $(uname -n)")sh", "log in"))});
  results.push_back(check_release(node));
  results.push_back(check_folder(node));
  results.push_back(check_job(node, spec, settings));
  results.push_back(check_program_runner(node, spec, settings));

  auto gpus = site_gpu_names(node);
  std::ranges::replace(gpus, "", "some with no type");
  results.push_back({.subject = "gpus", .detail = gpus.empty() ? "none" : join(gpus, ", ")});
  return results;
}

}  // namespace train::slurm
