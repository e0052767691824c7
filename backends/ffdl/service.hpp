#pragma once

#include "core/job/job_service.hpp"
#include "core/net/http.hpp"

namespace train::ffdl {

std::unique_ptr<JobService> make_service(const Settings& settings, HttpClient& http);

}  // namespace train::ffdl
