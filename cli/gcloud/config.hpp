#pragma once

#include "cli/gcloud/gcloud_builder.hpp"
#include "core/document/fields.hpp"

// gcloud's two forms of --config.
namespace train::cli {

// Applies `file` over what `builder` has so far. False if its keys are those of neither form.
bool apply_gcloud_config(const Field& file, GcloudBuilder& builder);

// A Job with a trainingInput: https://cloud.google.com/ai-platform/training/docs/reference/rest/v1/projects.jobs
void apply_ai_platform_config(const Field& file, GcloudBuilder& builder);

// A CustomJobSpec, or a whole CustomJob or HyperparameterTuningJob:
// https://cloud.google.com/vertex-ai/docs/reference/rest/v1/CustomJobSpec
void apply_vertex_config(const Field& file, GcloudBuilder& builder);

}  // namespace train::cli
