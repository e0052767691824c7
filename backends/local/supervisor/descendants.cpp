#include "backends/local/supervisor/descendants.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <vector>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "backends/local/supervisor/process_list.hpp"
#include "core/base/error.hpp"
#include "core/os/paths.hpp"

namespace train::local {
namespace {

// A child's ID cannot be reused before we reap it, so these are safe to signal.
std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  for (const pid_t id : process_ids()) {
    const auto process = read_process(id);
    if (process && process->parent == getpid()) children.push_back(id);
  }
  return children;
}

// Reaps the children that have exited. False if no child is left.
bool reap_and_check_for_children() {
  while (true) {
    const pid_t reaped = waitpid(-1, nullptr, WNOHANG);
    if (reaped == 0) return true;
    if (reaped < 0 && errno != EINTR) return false;
  }
}

// False if none could be killed.
bool kill_children() {
  bool killed_any = false;
  for (const pid_t child : own_children()) {
    const bool killed = kill(child, SIGKILL) == 0;
    if (killed) killed_any = true;
  }
  return killed_any;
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
  // One generation at a time: the children of a killed child become ours, by adopt_orphans.
  while (reap_and_check_for_children()) {
    const bool killed_any = kill_children();
    if (!killed_any) return;  // what is left belongs to another user
    waitpid(-1, nullptr, 0);
  }
}

}  // namespace train::local
