#pragma once

#include "core/backend/job_service.hpp"
#include "core/storage/stores.hpp"

namespace train::azure_ml {

std::unique_ptr<JobService> make_service(const SettingValues& settings, Context& context);

}  // namespace train::azure_ml
