#include "core/search/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "core/search/model/gaussian_process.hpp"

namespace train {
namespace {

using Positions = std::vector<Position>;

// The standard fixes the engine's numbers, but not those of its distributions.
class Dice {
 public:
  Dice(std::uint64_t seed, std::size_t trial) : engine_(seed * kOddFactor + trial) {}

  double uniform() { return std::ldexp(static_cast<double>(engine_() >> kSpareBits), kSpareBits - 64); }
  // Bell-shaped, from -1.5 to 1.5.
  double bell() { return uniform() + uniform() + uniform() - 1.5; }

  Position position(std::size_t dimensions) {
    Position result(dimensions);
    for (auto& coordinate : result) coordinate = uniform();
    return result;
  }

 private:
  static constexpr std::uint64_t kOddFactor = 0x9e3779b97f4a7c15;
  static constexpr int kSpareBits = 11;
  std::mt19937_64 engine_;
};

// The `count` positions with the highest scores, best first.
Positions best_of(Positions positions, const std::vector<double>& scores, std::size_t count) {
  std::vector<std::size_t> order(positions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return scores[index]; });

  Positions best;
  for (const auto index : order) {
    if (best.size() == count) break;
    if (best.empty() || best.back() != positions[index]) best.push_back(std::move(positions[index]));
  }
  return best;
}

// One suggestion while it is made.
class Proposal {
 public:
  Proposal(const SearchSpec& search, const Space& space, const std::vector<Observation>& observations, Dice dice)
      : space_(space), dice_(dice) {
    std::vector<Position> failed;
    for (const auto& observation : observations) {
      const auto position = space.position_of(observation.point);
      if (!position) continue;
      tried_.insert(*position);
      if (observation.is_pending) {
        data_.pending.push_back(*position);
      } else if (!observation.objective) {
        failed.push_back(*position);
      } else {
        // The square of a larger number would overflow.
        constexpr double kLargest = 1e100;
        data_.positions.push_back(*position);
        data_.values.push_back(std::clamp(*observation.objective, -kLargest, kLargest) * (search.minimizes ? 1 : -1));
      }
    }

    // A failed trial counts as the worst, so that the search leaves its surroundings.
    for (const auto& position : data_.values.empty() ? Positions() : failed) {
      data_.positions.push_back(position);
      data_.values.push_back(std::ranges::max(data_.values));
    }
    for (std::size_t side = 0; side < space.dimensions(); ++side)
      data_.is_categorical.push_back(space.is_categorical(side));
  }

  [[nodiscard]] std::optional<StringMap> first_untried(const Positions& candidates) const {
    for (const auto& position : candidates) {
      // Writing a value down rounds it.
      auto point = space_.point_at(position);
      if (!tried_.contains(space_.position_of(point).value_or(position))) return point;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<StringMap> next_on_grid() const {
    for (std::optional position = space_.first_on_grid(); position; position = space_.next_on_grid(*position)) {
      if (!tried_.contains(*position)) return space_.point_at(*position);
    }
    return std::nullopt;
  }

  Positions random(std::size_t count) {
    Positions positions;
    while (positions.size() < count) positions.push_back(space_.snap(dice_.position(space_.dimensions())));
    return positions;
  }

  Positions bayesian(int trials_left) {
    constexpr int kFewestFirstTrials = 4;
    constexpr int kMostFirstTrials = 12;
    constexpr int kFirstTrialsBeyondSides = 6;
    // The model needs some results to start from, but must be left most of the trials.
    const int wanted = std::min(static_cast<int>(space_.dimensions()) + kFirstTrialsBeyondSides,
                                (static_cast<int>(tried_.size()) + trials_left) / 3);
    const auto first_trials = static_cast<std::size_t>(std::clamp(wanted, kFewestFirstTrials, kMostFirstTrials));
    const auto& values = data_.values;
    const bool can_model = values.size() >= first_trials && std::ranges::min(values) < std::ranges::max(values);
    if (tried_.empty()) return {Position(space_.dimensions(), 0.5)};
    if (!can_model) return spread_out();

    // What the last trials could learn, no later one could use.
    constexpr int kLastTrials = 5;
    constexpr double kExplorationOfLastTrials = 0.3;
    const double exploration = trials_left <= kLastTrials ? kExplorationOfLastTrials : 1;
    return most_promising(GaussianProcess(data_), exploration);
  }

 private:
  // Of a few random positions, those far from all trials come first. More of them would lead into the corners.
  Positions spread_out() {
    constexpr std::size_t kCandidates = 4;
    auto candidates = random(kCandidates);
    std::vector<double> gaps;
    for (const auto& candidate : candidates) {
      double nearest = INFINITY;
      for (const auto& other : tried_) {
        const auto squared = [](double a, double b) { return (a - b) * (a - b); };
        nearest = std::min(
            nearest, std::inner_product(other.begin(), other.end(), candidate.begin(), 0.0, std::plus(), squared));
      }
      gaps.push_back(nearest);
    }
    return best_of(std::move(candidates), gaps, gaps.size());
  }

  // Steps of many sizes from each of the positions in turn. Each changes about two sides, or all that have an order.
  Positions around(const Positions& centres, std::size_t count) {
    Positions positions;
    const auto dimensions = space_.dimensions();
    for (std::size_t index = 0; index < count; ++index) {
      auto position = centres[index % centres.size()];
      const double step = std::pow(0.01, dice_.uniform());
      const bool moves_all = dice_.uniform() < 0.5;
      for (std::size_t side = 0; side < dimensions; ++side) {
        const bool is_picked = dice_.uniform() * static_cast<double>(dimensions) < 1.5;
        if (space_.is_categorical(side)) {
          if (is_picked) position[side] = dice_.uniform();
        } else if (is_picked || moves_all) {
          position[side] += dice_.bell() * (space_.is_continuous(side) ? step : std::sqrt(step));
        }
      }
      positions.push_back(space_.snap(position));
    }
    return positions;
  }

  Positions most_promising(const GaussianProcess& model, double exploration) {
    constexpr std::size_t kRandomCandidates = 200;
    constexpr std::size_t kNearCandidates = 100;
    constexpr std::size_t kKept = 5;
    constexpr int kRounds = 3;
    const auto keep_best = [&](Positions kept, const Positions& more) {
      kept.insert(kept.end(), more.begin(), more.end());
      std::erase_if(kept, [&](const Position& position) { return tried_.contains(position); });
      return best_of(kept, model.score(kept, exploration), kKept);
    };

    std::vector<double> merits;
    for (const double value : data_.values) merits.push_back(-value);
    auto best = keep_best(random(kRandomCandidates), around(best_of(data_.positions, merits, kKept), kNearCandidates));
    for (int round = 1; round < kRounds && !best.empty(); ++round)
      best = keep_best(best, around(best, kNearCandidates));

    std::vector<std::size_t> continuous_sides;
    for (std::size_t side = 0; side < space_.dimensions(); ++side) {
      if (space_.is_continuous(side)) continuous_sides.push_back(side);
    }
    Positions peaks;
    for (const auto& start : continuous_sides.empty() ? Positions() : best) {
      peaks.push_back(space_.snap(model.climb(start, continuous_sides, exploration)));
    }
    return keep_best(best, peaks);
  }

  const Space& space_;
  Dice dice_;
  std::set<Position> tried_;
  GaussianProcess::Data data_;
};

}  // namespace

std::optional<StringMap> Sampler::suggest(const std::vector<Observation>& observations, int trials_left) const {
  using Algorithm = SearchSpec::Algorithm;
  constexpr std::size_t kRandomTries = 100;
  Proposal proposal(search_, space_, observations, Dice(seed_, observations.size()));
  const auto algorithm = search_.chosen_algorithm();

  // Each way gives up only when few points are left, and the walk over the grid then finds the last.
  std::optional<StringMap> point;
  if (algorithm == Algorithm::bayesian) point = proposal.first_untried(proposal.bayesian(trials_left));
  if (!point && algorithm != Algorithm::grid) point = proposal.first_untried(proposal.random(kRandomTries));
  return point ? point : proposal.next_on_grid();
}

}  // namespace train
