#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Amounts of a resource, as in a pod's requests, a node's capacity or a quota.
// https://kubernetes.io/docs/reference/kubernetes-api/common-definitions/quantity/
namespace train::k8s {

// In thousandths for CPUs, in bytes for memory, and as a count for devices. Zero for a form that we cannot parse.
std::int64_t amount_of(std::string_view resource, const std::string& quantity);

// Such an amount for people: "4 CPU", "16.0 GiB memory", "2 nvidia.com/gpu".
std::string describe_amount(std::string_view resource, std::int64_t amount);

}  // namespace train::k8s
