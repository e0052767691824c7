#include "backends/local/containers/engine.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <optional>

#include "backends/local/inside/foreground.hpp"
#include "core/base/error.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/process.hpp"

namespace train::local {
namespace {

// Nothing if the image is not on this machine.
std::optional<std::string> start_folder_of(const ContainerEngine& engine, const std::string& image) {
  const auto result =
      run_quietly({engine.program, "image", "inspect", "--format", "{{.Config.WorkingDir}}", "--", image}, {});
  if (result.exit_code != 0) return std::nullopt;
  const auto folder = trim(result.output);
  return folder.empty() ? "/" : folder;
}

// Nothing if the engine does not answer.
std::optional<Strings> containers_of(const std::string& program, const std::string& instance) {
  const auto filter = fmt::format("label={}={}", kInstanceLabel, instance);
  const auto listed = run_quietly({program, "ps", "--all", "--quiet", "--filter", filter}, {});
  if (listed.exit_code != 0) return std::nullopt;
  auto ids = split(listed.output, "\n");
  std::erase(ids, "");
  return ids;
}

}  // namespace

ContainerEngine describe_engine(const std::string& program, std::string_view info) {
  auto lines = split(info, "\n");
  for (auto& line : lines) line = trim(line);
  return {.program = program,
          .is_podman = contains(info, "buildahVersion:"),
          .is_rootless = contains(lines, "rootless") || contains(lines, "rootless: true")};
}

ContainerEngine find_engine(const std::string& name) {
  const auto candidates = name.empty() ? Strings{"docker", "podman"} : Strings{name};
  std::string broken;
  for (const auto& candidate : candidates) {
    const auto program = find_program(candidate);
    if (!program) continue;
    const auto info = run_quietly({*program, "info"}, {});
    if (info.exit_code == 0) return describe_engine(absolute_path(*program), info.output);
    if (broken.empty()) broken = candidate;
  }

  if (!broken.empty()) {
    throw Error(ErrorKind::rejected, fmt::format("{} is installed, but cannot run containers", broken),
                fmt::format("`{} info` says why; its daemon may be stopped, or closed to this user", broken));
  }
  throw usage_error(name.empty() ? "--container needs Docker or Podman, and neither is installed"
                                 : fmt::format("--container-engine: {} is not installed", name),
                    "install one, or run the job as plain processes, without --container");
}

std::string prepare_image(const ContainerEngine& engine, const std::string& image, Reporter& reporter) {
  if (const auto folder = start_folder_of(engine, image)) return *folder;

  reporter.note("pulling the image " + image);
  run_in_foreground(
      {.command = {engine.program, "pull", "--", image}, .environment = whole_environment(), .output = STDERR_FILENO});
  if (const auto folder = start_folder_of(engine, image)) return *folder;
  throw Error(ErrorKind::rejected, "cannot pull the image " + image,
              fmt::format("check its name, and `{} login` if it is private", base_name(engine.program)));
}

std::string container_name(const std::string& instance, const std::string& replica) {
  return fmt::format("train-{}-{}", replica, instance);
}

bool remove_containers(const std::string& program, const std::string& instance) {
  // A container that is removing itself makes `rm` fail, so only a second look tells.
  constexpr int kMaxLooks = 5;
  if (program.empty() || !is_file(program)) return true;
  for (int look = 0; look < kMaxLooks; ++look) {
    const auto ids = containers_of(program, instance);
    if (!ids) return false;
    if (ids->empty()) return true;
    Strings command{program, "rm", "--force", "--volumes"};
    append(command, *ids);
    run_quietly(command, {});
  }
  return false;
}

}  // namespace train::local
