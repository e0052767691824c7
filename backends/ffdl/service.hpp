#pragma once

#include "core/backend/job_service.hpp"
#include "core/http/client.hpp"

namespace train::ffdl {

std::unique_ptr<JobService> make_service(const SettingValues& settings, HttpClient& http);

}  // namespace train::ffdl
