#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/backend/backend.hpp"

// For tests of a backend's render function.
namespace train {

// The spec that a job file describes. The text need not say its apiVersion.
JobSpec spec_from_yaml(const std::string& job_file);

// Settings by flag name, without the dashes. A name may repeat.
using SettingList = std::vector<std::pair<std::string, std::string>>;
SettingValues setting_values(const Backend& backend, const SettingList& settings);

// An offline dry run of a job file on a backend.
struct Rendered {
  Plan plan;
  // The notes and warnings, in order.
  Strings messages;

  // What the dry run prints.
  [[nodiscard]] std::string text() const { return plan.print(plan, {}); }
};
Rendered render_job_file(const std::string& backend, const std::string& job_file, const SettingList& settings = {});

// Compares `text` with tests/unit/golden/NAME. With TRAIN_UPDATE_GOLDEN=1 it rewrites that file instead.
void check_golden(const std::string& name, const std::string& text);

}  // namespace train
