#include "core/os/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

#include "core/os/signals.hpp"

namespace train {

void run_in_parallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next_index = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr first_error;
  const auto work = [&] {
    try {
      while (!failed) {
        throw_if_interrupted();
        const auto index = next_index.fetch_add(1);
        if (index >= count) return;
        task(index);
      }
    } catch (...) {
      const bool another_failed_first = failed.exchange(true);
      if (!another_failed_first) first_error = std::current_exception();
    }
  };

  // The calling thread is one of the workers.
  const auto workers = std::min(threads, count);
  std::vector<std::thread> others;
  try {
    while (others.size() + 1 < workers) others.emplace_back(work);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
  }
  work();

  for (auto& thread : others) thread.join();
  if (first_error) std::rethrow_exception(first_error);
}

void OrderedGate::run_in_order(std::size_t index, const std::function<void()>& step) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return given_up_ || next_ == index; });
  if (given_up_) return;
  step();
  ++next_;
  changed_.notify_all();
}

void OrderedGate::cancel() {
  const std::scoped_lock lock(mutex_);
  given_up_ = true;
  changed_.notify_all();
}

}  // namespace train
