#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

#include "core/base/units.hpp"

namespace train::simulation {

// Random choices that a seed repeats on every machine, which the standard's distributions do not promise.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  // Both ends are included.
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  Milliseconds up_to(Milliseconds most) { return Milliseconds(between(0, static_cast<int>(most.count()))); }
  bool chance(int percent) { return between(1, 100) <= percent; }

  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<int>(choices.size()) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace train::simulation
