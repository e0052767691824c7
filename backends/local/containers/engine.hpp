#pragma once

#include <string>

#include "core/base/reporter.hpp"
#include "core/base/text.hpp"

// Docker or Podman, through the commands that the two have in common.
namespace train::local {

// Every container of a job has this label, with the job's instance as its value.
inline constexpr std::string_view kInstanceLabel = "train/instance";

struct ContainerEngine {
  // The full path of its command.
  std::string program;
  // Also where that command is called docker.
  bool is_podman = false;
  // Whether a container's root is the user who runs it.
  bool is_rootless = false;
};

// From what `PROGRAM info` prints.
ContainerEngine describe_engine(const std::string& program, std::string_view info);

// The one that is called `name`, or if that is empty the first that works. Throws if none does.
ContainerEngine find_engine(const std::string& name);

// Pulls the image unless it is here, and returns the folder in which its programs start.
std::string prepare_image(const ContainerEngine& engine, const std::string& image, Reporter& reporter);

std::string container_name(const std::string& instance, const std::string& replica);

// Kills and removes the containers of a job. False if one may be left. An empty `program` means a job that has none.
bool remove_containers(const std::string& program, const std::string& instance);

}  // namespace train::local
