#pragma once

// Kubernetes does not say whether a log has been rotated. So the launcher begins each log with a known line, which a
// reader leaves out of what it prints, and misses if the start of the log is gone.
namespace train::k8s {

// The launcher prints this variable's value. Pods that an earlier release made do not have it.
inline constexpr const char* kStartLineVariable = "TRAIN_START_LINE";
inline constexpr const char* kStartLine = "train: the log starts here";

}  // namespace train::k8s
