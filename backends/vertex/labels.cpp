#include "backends/vertex/labels.hpp"

#include <fmt/format.h>

#include "backends/vertex/pools.hpp"
#include "core/spec/names.hpp"

namespace train::vertex {
namespace {

// Its value is KEY=VALUE,... Stored jobs hold it, so its name cannot change.
constexpr const char* kDottedLabelsVariable = "TRAIN_DOTTED_LABELS";

std::string stored_label_value(const std::string& value) { return replace_all(value, ".", "_"); }

}  // namespace

std::string job_label(const std::string& job_name) {
  constexpr std::size_t kMaxLabelLength = 63;
  return dns_name(job_name, kMaxLabelLength);
}

// A label can hold neither colons nor commas.
std::string roles_label(const JobSpec& spec) { return replace_all(replace_all(role_layout(spec), ":", "-"), ",", "_"); }

std::vector<Replica> replicas_of_label(const std::string& label) {
  return replicas_of_layout(replace_all(replace_all(label, "-", ":"), "_", ","));
}

JobSpec without_dots_in_labels(JobSpec spec, Notices& notices) {
  Strings dotted;
  for (auto& [key, value] : spec.labels) {
    const auto stored = stored_label_value(value);
    if (stored == value) continue;
    notices.note(
        fmt::format("Vertex allows no dots in labels, so its console shows {0}={1} as {0}={2}", key, value, stored));
    dotted.push_back(fmt::format("{}={}", key, value));
    value = stored;
  }
  if (!dotted.empty()) spec.env[kDottedLabelsVariable] = join(dotted, ",");
  return spec;
}

StringMap user_labels(const Value& custom_job) {
  auto labels = custom_job["labels"].text_map();
  for (const auto* key : {kJobLabel, kDigestLabel, kRolesLabel}) labels.erase(key);

  for (const auto& dotted : split(first_pool_variable(custom_job, kDottedLabelsVariable), ",")) {
    const auto [key, value] = cut(dotted, "=");
    // An overlay may have changed or removed the label.
    if (labels.contains(key) && labels.at(key) == stored_label_value(value)) labels[key] = value;
  }
  return labels;
}

}  // namespace train::vertex
