#pragma once

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/setting.hpp"

namespace train::ffdl {

inline const Setting kUrl{.name = "ffdl-url",
                          .placeholder = "URL",
                          .help = "FfDL's REST API (default: $DLAAS_URL)",
                          .trust = Setting::Trust::user_only};
inline const Setting kUser{"ffdl-user", "NAME", "Whose jobs these are (default: $DLAAS_USERNAME)"};
inline const Setting kStorageEndpoint{.name = "storage-endpoint",
                                      .placeholder = "URL",
                                      .help = "The S3 endpoint as FfDL's pods reach it (default: $AWS_ENDPOINT_URL)",
                                      .trust = Setting::Trust::user_only};

Plan render(const Job& job, const SettingValues& settings);
std::string model_zip(const Job& job);

}  // namespace train::ffdl
