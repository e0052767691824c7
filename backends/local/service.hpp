#pragma once

#include <memory>

#include "core/backend/job_service.hpp"
#include "core/storage/stores.hpp"

namespace train::local {

inline const auto kPython = identifying({.name = "python",
                                         .placeholder = "PROGRAM",
                                         .help = "The Python that runs a module or script (default: python3)",
                                         .trust = Setting::Trust::user_only,
                                         .local_path = Setting::LocalPath::if_it_has_a_slash});
inline const Setting kStartPort{.name = "start-port",
                                .placeholder = "PORT",
                                .help = "Give the replicas ports in a row from this one (default: any free ports)"};
inline const auto kWorkDir = identifying({.name = "work-dir",
                                          .placeholder = "DIR",
                                          .help = "Where a job that sends no code runs (default: the current folder)",
                                          .trust = Setting::Trust::path_in_project,
                                          .local_path = Setting::LocalPath::yes});

std::unique_ptr<JobService> make_service(const SettingValues& settings, Context& context);

}  // namespace train::local
