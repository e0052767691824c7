#include "core/os/real_clock.hpp"

#include <poll.h>

#include <algorithm>

#include "core/os/signals.hpp"

namespace train {
namespace {

class RealClock : public Clock {
 public:
  [[nodiscard]] Time now() const override { return std::chrono::system_clock::now(); }
  [[nodiscard]] Instant steady_now() const override { return std::chrono::steady_clock::now(); }

  void sleep(Milliseconds duration) override {
    // In slices, because the signal may be delivered to another thread and leave this one asleep.
    constexpr Milliseconds kSlice{100};
    const Deadline end(*this, duration);
    throw_if_interrupted();
    while (!end.passed()) {
      poll(nullptr, 0, static_cast<int>(std::min(end.left(), kSlice).count()));
      throw_if_interrupted();
    }
  }
};

}  // namespace

Clock& real_clock() {
  static RealClock clock;
  return clock;
}

}  // namespace train
