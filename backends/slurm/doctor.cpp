#include "backends/slurm/doctor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/slurm/render.hpp"
#include "backends/slurm/site.hpp"
#include "backends/slurm/submit.hpp"

namespace train::slurm {
namespace {

using Result = CheckResult::Result;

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
    const auto listed = node.run(node.unset_command({"SINFO_"}) + "sinfo --noheader --format=%R | sort -u");
    const auto partitions = join(split(trim(listed.output), "\n"), ", ");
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
