#pragma once

#include "core/document/fields.hpp"
#include "core/spec/job_spec.hpp"

// What both of gcloud's config forms have.
namespace train::cli {

// The limit on a number of accelerators or gigabytes.
constexpr int kLargestGcloudCount = 100'000;

void read_boot_disk(const Field& map, Role& role);
// Copies those of `keys` that are present into the spec's provider settings.
void read_google_settings(const Fields& fields, const Strings& keys, JobSpec& spec);
void read_scheduling_strategy(const Field& strategy, JobSpec& spec);
void read_encryption(const Field& map, JobSpec& spec);

}  // namespace train::cli
