#pragma once

#include "backends/kubeflow/trainer_release.hpp"
#include "core/base/reporter.hpp"
#include "core/document/value.hpp"

// How a TrainJob changes its runtime's pods, which differs between Trainer's releases.
namespace train::kubeflow {

// The name of both the Job and its container in the runtimes that Trainer ships.
constexpr const char* kTrainerNode = "node";

// Adds `pod_template` to a TrainJob's `spec`, in the form that `release` reads. Throws for a field that it cannot
// patch. The container must no longer have the fields that belong in `spec.trainer`.
void add_pod_patch(Value& spec, Value pod_template, TrainerRelease release, Notices& notices);

}  // namespace train::kubeflow
