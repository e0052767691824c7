#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/search/space.hpp"

namespace train {

// A point that has been tried, or is being tried.
struct Observation {
  StringMap point;
  bool is_pending = false;
  // Nothing for a trial that has failed.
  std::optional<double> objective;
};

// Chooses the point of each trial. The same seed and observations give the same point.
class Sampler {
 public:
  // `search` must outlive this.
  Sampler(const SearchSpec& search, std::uint64_t seed) : search_(search), space_(search.parameters), seed_(seed) {}

  // A point that is not among the observations. Nothing if there is none. `trials_left` counts this one.
  [[nodiscard]] std::optional<StringMap> suggest(const std::vector<Observation>& observations, int trials_left) const;

 private:
  const SearchSpec& search_;
  Space space_;
  std::uint64_t seed_;
};

}  // namespace train
