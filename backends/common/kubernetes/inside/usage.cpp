#include "backends/common/kubernetes/inside/usage.hpp"

#include "backends/common/inside/container_usage.hpp"
#include "backends/common/kubernetes/client/pod_streams.hpp"

namespace train::k8s {

ReplicaUsage measure_container(Api& api, const ProgramContainer& container) {
  std::string output;
  const auto keep = [&](std::string_view bytes) {
    if (std::ssize(output) < kMiB) output += bytes;
  };
  const PodCommand command{.pod = container.pod, .container = container.name, .command = measure_command()};
  std::optional<int> exit_code;
  try {
    RemoteCommand remote(api, command, keep, keep);
    while (!exit_code) {
      remote.wait(Milliseconds(200));
      remote.pump();
      exit_code = remote.exit_code();
    }
  } catch (const Error& error) {
    // nvidia-smi hangs when a GPU does.
    const bool lacks_only_gpus = error.kind() == ErrorKind::timed_out && has_reached_gpus(output);
    if (lacks_only_gpus) return read_measurements(output);
    if (!says_program_is_missing(error.what(), "/bin/sh")) throw;
    output = error.what();
  }

  if (exit_code != 0 && says_program_is_missing(output, "/bin/sh")) {
    throw Error(ErrorKind::rejected, "its image has no shell");
  }
  return read_measurements(output);
}

}  // namespace train::k8s
