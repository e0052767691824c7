#pragma once

#include "core/base/reporter.hpp"
#include "core/document/fields.hpp"
#include "core/spec/search_spec.hpp"

// The searches in gcloud's two forms of --config.
namespace train::cli {

// https://cloud.google.com/ai-platform/training/docs/reference/rest/v1/projects.jobs#hyperparameterspec
SearchSpec read_hyperparameters(const Field& map, Notices& notices);

// `job` is a HyperparameterTuningJob. https://cloud.google.com/vertex-ai/docs/reference/rest/v1/StudySpec
SearchSpec read_tuning_job(const Fields& job, Notices& notices);

}  // namespace train::cli
