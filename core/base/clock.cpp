#include "core/base/clock.hpp"

#include <algorithm>

namespace train {

Deadline::Deadline(const Clock& clock, Milliseconds from_now) : clock_(&clock), end_(clock.steady_now() + from_now) {}

bool Deadline::passed() const { return left() == Milliseconds(0); }

Milliseconds Deadline::left() const {
  if (!clock_) return Milliseconds(0);
  return std::max(Milliseconds(0), std::chrono::ceil<Milliseconds>(end_ - clock_->steady_now()));
}

}  // namespace train
