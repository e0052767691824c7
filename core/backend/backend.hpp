#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/backend/capabilities.hpp"
#include "core/backend/job.hpp"
#include "core/backend/job_service.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/setting.hpp"

namespace train {

class Stores;

struct BackendInfo {
  std::string name;
  std::string summary;
  // What the tests run it against: the real thing, a schema or a stand-in.
  std::string checked_against;
  std::vector<const Setting*> settings;
  Capabilities capabilities;
  DataAccess data;
};

// Rendering and talking to a service are separate types, so a dry run has nothing that it could connect with.
class Backend {
 public:
  virtual ~Backend() = default;
  [[nodiscard]] virtual const BackendInfo& info() const = 0;
  // Uses no network, clock or randomness: equal input gives equal bytes.
  // Throws for a setting that it cannot express, or notes it in the Plan.
  [[nodiscard]] virtual Plan render(const Job& job, const SettingValues& settings) const = 0;
  // `stores`, which also has the HTTP client and the logins, must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<JobService> connect(const SettingValues& settings, Stores& stores) const = 0;
};

}  // namespace train
