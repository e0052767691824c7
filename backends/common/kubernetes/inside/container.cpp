#include "backends/common/kubernetes/inside/container.hpp"

#include <algorithm>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/status/pods.hpp"

namespace train::k8s {

ProgramContainer program_container_of(const Value& pod) {
  ProgramContainer container{.pod = name_of_object(pod), .name = main_container(pod)};
  const auto command = pod["spec"]["containers"].find("name", container.name)["command"].texts();
  const bool runs_launcher = command.size() > 1 && command[1].ends_with("/launcher.sh");
  const auto option = std::ranges::find(command, "--work");
  if (runs_launcher && command.end() - option > 1) container.work_folder = *(option + 1);
  return container;
}

bool says_program_is_missing(std::string_view message, std::string_view program) {
  const auto words = lower(message);
  return contains(message, program) && (contains(words, "no such file") || contains(words, "not found in"));
}

}  // namespace train::k8s
