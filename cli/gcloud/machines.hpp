#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cli/job/builder.hpp"

// gcloud's names for hardware.
namespace train::cli {

const Strings& scale_tier_names();
// Replaces the machines and counts so far with those of an AI Platform scale tier. "custom" changes nothing.
void set_scale_tier(JobSpecBuilder& builder, std::string_view tier);

// As RoleBuilder::set_machine, and also takes "cloud_tpu" for the worker.
void set_role_machine(JobSpecBuilder& builder, RoleKind kind, std::string_view machine_type);

// `type` is a GPU, or a TPU name with its cores as `count`.
void set_role_accelerator(JobSpecBuilder& builder, RoleKind kind, std::string_view type, int count);

// Nothing if `accelerator` is not a TPU name, such as TPU_V3. `cores` may be 0, for a TPU that its topology sizes.
std::optional<Tpu> tpu_of_accelerator(std::string_view accelerator, int cores);

bool is_cloud_tpu(std::string_view machine_type);

}  // namespace train::cli
