#include "backends/common/kubernetes/client/quantity.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace train::k8s {

std::int64_t amount_of(std::string_view resource, const std::string& quantity) {
  // Quotas also call it requests.cpu and limits.cpu.
  const bool is_cpu = resource.ends_with("cpu");
  try {
    return is_cpu ? parse_millicpus(quantity) : parse_bytes(quantity);
  } catch (const Error&) {
    return 0;
  }
}

std::string describe_amount(std::string_view resource, std::int64_t amount) {
  if (resource == "cpu") return format_millicpus(amount) + " CPU";
  if (resource == "memory") return format_size(amount) + " memory";
  return fmt::format("{} {}", amount, resource);
}

}  // namespace train::k8s
