#include "backends/slurm/containers.hpp"

#include <fmt/format.h>

#include "backends/slurm/allocation.hpp"
#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/os/paths.hpp"
#include "core/spec/names.hpp"
#include "core/storage/uri.hpp"

namespace train::slurm {
namespace {

// Each is at the same path inside, since the job's text has been rewritten to that.
std::string container_mounts(const JobSpec& spec, const std::string& shared_folder) {
  Strings mounts;
  const auto add = [&](const std::string& folder, bool read_only) {
    if (folder.find_first_of(",:") != std::string::npos)
      throw usage_error(fmt::format("a container cannot mount {}, which has , or : in its path", folder));
    mounts.push_back(fmt::format("{0}:{0}{1}", folder, read_only ? ":ro" : ""));
  };
  add(shared_folder, /*read_only=*/false);
  for (const auto& mount : spec.mounts) add(parse_uri(mount.source).path, mount.read_only);
  if (!spec.job_dir.empty() && !is_remote(spec.job_dir)) add(spec.job_dir, /*read_only=*/false);
  return join(mounts, ",");
}

// https://github.com/NVIDIA/pyxis: a # ends the registry's name.
std::string pyxis_image(const std::string& image) {
  const auto parts = split_once(image, "/");
  const bool names_registry =
      parts && (parts->first.find_first_of(".:") != std::string::npos || parts->first == "localhost");
  return names_registry ? parts->first + "#" + parts->second : image;
}

// https://apptainer.org/docs/user/latest/cli/apptainer_exec.html
Container in_apptainer(const JobSpec& spec, const std::string& shared_folder) {
  constexpr std::size_t kNameDigits = 16;
  Container container;
  auto file = spec.image;
  if (!file.starts_with('/')) {
    file = fmt::format("{}/images/{}.sif", shared_folder, sha256_hex(spec.image).substr(0, kNameDigits));
    container.pull = fmt::format(
        R"([ -e {0} ] || {{ mkdir -p {1} && apptainer pull {0}."$SLURM_JOB_ID" {2} && mv {0}."$SLURM_JOB_ID" {0}; }})",
        shell_quote(file), shell_quote(parent_path(file)), shell_quote("docker://" + spec.image));
  }
  container.words = {"apptainer", "exec", "--bind", container_mounts(spec, shared_folder)};
  if (uses_gpus(spec)) container.words.emplace_back("--nv");
  container.words.push_back(file);
  return container;
}

}  // namespace

Container plan_container(const JobSpec& spec, const std::string& shared_folder, ContainerRuntime runtime,
                         Notices& notices) {
  if (spec.image.empty() || runtime == ContainerRuntime::none) {
    if (!spec.image.empty()) {
      notices.ignored(calls_srun(spec) ? "the image is ignored: a batch script starts its own containers"
                                       : "the image is ignored: it needs Pyxis or Apptainer; see --container-runtime");
    }
    for (const auto& mount : spec.mounts) {
      if (mount.read_only)
        notices.ignored(
            fmt::format("only a container's mount can be read-only, so the job can write to {}", mount.source));
    }
    return {};
  }
  if (runtime == ContainerRuntime::apptainer) return in_apptainer(spec, shared_folder);
  // With a name, `train exec` joins the same container.
  return {.words = {"--container-image=" + pyxis_image(spec.image),
                    "--container-mounts=" + container_mounts(spec, shared_folder),
                    "--container-name=train-" + dns_name(spec.name)}};
}

}  // namespace train::slurm
