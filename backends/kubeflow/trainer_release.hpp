#pragma once

#include <array>
#include <compare>
#include <string>

namespace train::kubeflow {

// A release of Kubeflow Trainer. All of them serve TrainJob under one apiVersion, but with different fields.
struct TrainerRelease {
  int major = 0;
  int minor = 0;

  // "2.1"
  [[nodiscard]] std::string text() const { return std::to_string(major) + "." + std::to_string(minor); }
  auto operator<=>(const TrainerRelease&) const = default;
};

inline constexpr TrainerRelease kTrainer2_0{2, 0};
inline constexpr TrainerRelease kTrainer2_1{2, 1};
inline constexpr TrainerRelease kTrainer2_2{2, 2};
inline constexpr TrainerRelease kTrainer2_3{2, 3};

// Those that train can render a TrainJob for, newest first.
inline constexpr std::array kTrainerReleases{kTrainer2_3, kTrainer2_2, kTrainer2_1, kTrainer2_0};

}  // namespace train::kubeflow
