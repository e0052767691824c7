#include "backends/local/supervisor/process_tag.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>

#include "backends/local/supervisor/process_list.hpp"

namespace train::local {
namespace {

#ifdef __linux__
bool has_tag(pid_t id, ProcessTag tag) {
  rlimit limit{};
  return prlimit(id, RLIMIT_LOCKS, nullptr, &limit) == 0 && limit.rlim_cur == tag;
}

// False if it has no such tag, or belongs to another user.
bool kill_if_tagged(pid_t id, ProcessTag tag) {
  if (!has_tag(id, tag)) return false;

  // The ID may pass to another process at any moment, but a pidfd stays with the one for which it was opened.
  const int descriptor = static_cast<int>(syscall(SYS_pidfd_open, id, 0));
  if (descriptor < 0) {
    // Linux before 5.3 has none, and some sandboxes forbid them.
    return errno != ESRCH && has_tag(id, tag) && kill(id, SIGKILL) == 0;
  }
  const File process(descriptor, "a process");
  return has_tag(id, tag) && syscall(SYS_pidfd_send_signal, descriptor, SIGKILL, nullptr, 0) == 0;
}
#else
bool kill_if_tagged(pid_t, ProcessTag) { return false; }
#endif

// Returns whether any was still running.
bool signal_tagged_processes(ProcessTag tag) {
  bool found_any = false;
  for (const pid_t id : process_ids()) {
    if (id == getpid() || !kill_if_tagged(id, tag)) continue;
    const auto process = read_process(id);
    if (!process || !process->has_exited) found_any = true;
  }
  return found_any;
}

}  // namespace

ProcessTag process_tag(const JobFolder& folder, const std::string& instance) {
  constexpr int kHexadecimal = 16;
  std::uint64_t random_bits = 0;
  std::from_chars(instance.data(), instance.data() + instance.size(), random_bits, kHexadecimal);
  struct stat info{};
  stat(folder.path().c_str(), &info);

  // Far above any limit that a person would set, and below the value that means "unlimited".
  constexpr ProcessTag kLowestTag = ProcessTag{1} << 62U;
  return kLowestTag + ((random_bits ^ info.st_ino) % kLowestTag);
}

void tag_this_process([[maybe_unused]] ProcessTag tag) {
#ifdef __linux__
  rlimit limit{};
  getrlimit(RLIMIT_LOCKS, &limit);
  limit.rlim_cur = tag;
  setrlimit(RLIMIT_LOCKS, &limit);
#endif
}

bool kill_tagged_processes(ProcessTag tag, Clock& clock) {
  // A process that waits for a device or a network file system ends only when that wait does.
  constexpr Seconds kMaxWait{5};
  constexpr Milliseconds kPause{5};
  const Deadline deadline(clock, kMaxWait);

  // Until none is found, since one may have started another just before it was killed.
  while (signal_tagged_processes(tag)) {
    if (deadline.passed()) return false;
    clock.sleep(kPause);
  }
  return true;
}

}  // namespace train::local
