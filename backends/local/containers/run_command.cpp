#include "backends/local/containers/run_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

// https://docs.docker.com/reference/cli/docker/container/run/
// https://docs.podman.io/en/latest/markdown/podman-run.1.html
namespace train::local {
namespace {

// Both engines read the value of --mount as a line of CSV.
std::string mount_field(const char* key, const std::string& value) {
  const auto field = fmt::format("{}={}", key, value);
  const bool is_plain = value.find_first_of(",\"\n") == std::string::npos;
  return is_plain ? field : "\"" + replace_all(field, "\"", "\"\"") + "\"";
}

std::string mount_option(const Bind& bind) {
  return fmt::format("--mount=type=bind,{},{}{}", mount_field("source", bind.source), mount_field("target", bind.path),
                     bind.read_only ? ",readonly" : "");
}

}  // namespace

bool affects_engine(const std::string& name) {
  constexpr std::array kPrefixes{"DOCKER_",      "CONTAINER_", "CONTAINERS_", "PODMAN_", "STORAGE_DRIVER",
                                 "STORAGE_OPTS", "LD_",        "XDG_",        "DBUS_"};
  return contains(Strings{"HOME", "PATH", "TMPDIR", "USER"}, name) ||
         std::ranges::any_of(kPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

Strings run_command(const ContainerEngine& engine, const Container& container) {
  Strings words{engine.program, "run", "--rm", "--pull=never"};
  words.push_back("--name=" + container_name(container.instance, container.replica));
  words.push_back(fmt::format("--label={}={}", kInstanceLabel, container.instance));
  // The supervisor has already granted the grace period when it removes a container.
  words.emplace_back("--stop-timeout=0");
  // Replicas meet on loopback.
  words.emplace_back("--network=host");
  // PyTorch's data loaders need more than the usual 64 MiB. Only what is written there takes memory.
  words.emplace_back("--shm-size=1024g");
  // SELinux would otherwise keep the container from the user's files.
  append(words, {"--security-opt=label=disable", "--user=" + container.user});
  // As on a cluster, the job gets only its own variables, and a proxy's address may hold a password.
  if (engine.is_podman) words.emplace_back("--http-proxy=false");
  if (container.has_gpus) words.emplace_back(engine.is_podman ? "--device=nvidia.com/gpu=all" : "--gpus=all");

  for (const auto& bind : container.binds) words.push_back(mount_option(bind));
  for (const auto& [name, value] : container.variables) {
    words.push_back(affects_engine(name) ? fmt::format("--env={}={}", name, value) : "--env=" + name);
  }
  if (!container.start_folder.empty()) words.push_back("--workdir=" + container.start_folder);
  // As process 1, an image's own program would ignore SIGTERM. The launcher sees to that by itself.
  words.push_back(container.entrypoint.empty() ? "--init" : "--entrypoint=" + container.entrypoint);
  append(words, {"--", container.image});
  return words;
}

}  // namespace train::local
