#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>

namespace train {

// Calls `task` with 0 to count-1, started in that order, on up to `threads` threads.
// After an error no more are started, and the first error is thrown.
void run_in_parallel(std::size_t count, std::size_t threads, const std::function<void(std::size_t index)>& task);

// Lets parallel tasks do one step in the order of their indexes.
class OrderedGate {
 public:
  // Waits for the steps before `index`, then runs `step`. Does nothing after `cancel`.
  void run_in_order(std::size_t index, const std::function<void()>& step);
  // For a task that has failed, so that no other task waits for it.
  void cancel();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t next_ = 0;
  bool given_up_ = false;
};

}  // namespace train
