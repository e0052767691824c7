#include "backends/vertex/labels.hpp"

#include "core/spec/names.hpp"

namespace train::vertex {

std::string job_label(const std::string& job_name) {
  constexpr std::size_t kMaxLabelLength = 63;
  return dns_name(job_name, kMaxLabelLength);
}

// A label can hold neither colons nor commas.
std::string roles_label(const JobSpec& spec) { return replace_all(replace_all(role_layout(spec), ":", "-"), ",", "_"); }

std::vector<Replica> replicas_of_label(const std::string& label) {
  return replicas_of_layout(replace_all(replace_all(label, "-", ":"), "_", ","));
}

}  // namespace train::vertex
