#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/reporter.hpp"
#include "core/base/value.hpp"

namespace train {

// What a backend will send for a job. A dry run prints the same Plan that a submit sends.
struct Plan {
  enum class Form : std::uint8_t { kubernetes_objects, yaml, json };
  Form form = Form::json;
  // The job itself.
  Value body;
  // Objects that are created with it.
  List companions;
  // Companions that hold secret values, which a dry run leaves out unless asked.
  List secrets;
  // What only a submit does, as in "upload 3 MiB of code".
  Strings deferred;
  Notices notices;
};

struct PlanStyle {
  // Unset for the Plan's native form.
  std::optional<bool> json;
  bool show_secrets = false;
};

std::string print_plan(const Plan& plan, const PlanStyle& style);

// `value` with secrets hidden in every string.
Value redacted(Value value);

}  // namespace train
