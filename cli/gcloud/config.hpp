#pragma once

#include "cli/job/builder.hpp"

namespace train::cli {

// Lays a job file, or either of gcloud's config forms, over `draft`. The content tells which it is.
void read_config(const std::string& path, Draft& draft);

void read_ai_platform_config(const Field& file, Draft& draft);
void read_vertex_config(const Field& file, Draft& draft);

// What both of gcloud's forms have.
void read_boot_disk(const Field& map, Role& role);
void read_google_settings(const Fields& fields, const Strings& keys, Draft& draft);
void read_strategy(const Field& strategy, Draft& draft);
void read_encryption(const Field& map, Draft& draft);

// Sets a pool's hardware from Vertex's names, any of which may be empty.
void set_pool_machine(Pool& pool, const std::string& machine_type, const std::string& accelerator_type,
                      int accelerator_count, const std::string& tpu_topology);

}  // namespace train::cli
