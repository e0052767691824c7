#include "backends/local/descendants.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "core/os/paths.hpp"

namespace train::local {
namespace {

// A child's id cannot be reused before we reap it, so these are safe to signal.
std::vector<pid_t> children() {
  std::vector<pid_t> found;
  for (const auto& name : list_folder("/proc")) {
    const auto id = to_integer(name);
    if (!id) continue;
    try {
      // "pid (command) state parent ...", where the command may hold anything.
      const auto stat = read_file("/proc/" + name + "/stat");
      const auto fields = split(stat.substr(stat.rfind(')') + 1), " ");
      if (fields.size() > 2 && to_integer(fields[2]) == getpid()) found.push_back(static_cast<pid_t>(*id));
    } catch (const Error&) {
      continue;  // it has just ended
    }
  }
  return found;
}

}  // namespace

void adopt_orphans() {
#ifdef __linux__
  prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
}

void die_with_parent() {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

void kill_descendants() {
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0 || errno == EINTR;) {
    if (reaped != 0) continue;
    bool any = false;
    for (const pid_t child : children()) any = kill(child, SIGKILL) == 0 || any;
    if (!any) return;  // what is left belongs to another user
    waitpid(-1, nullptr, 0);
  }
}

void detach_from_caller(const File& keep) {
  setsid();
  const int nothing = open("/dev/null", O_RDWR);
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, standard);
  for (const auto& name : list_folder("/dev/fd")) {
    const auto descriptor = static_cast<int>(to_integer(name).value_or(0));
    if (descriptor > STDERR_FILENO && descriptor != keep.descriptor()) close(descriptor);
  }
}

}  // namespace train::local
