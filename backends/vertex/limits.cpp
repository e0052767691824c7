#include "backends/vertex/limits.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>

#include "backends/vertex/offered.hpp"
#include "core/base/error.hpp"

namespace train::vertex {
namespace {

bool may_support_flex_start(const Value& machine) {
  const auto& type = machine["acceleratorType"].text();
  if (!type.empty()) return supports_flex_start(kebab_case(type));
  // A machine that train does not know may come with GPUs.
  return !known_machine(machine["machineType"].text()) && !machine.has("tpuTopology");
}

// https://cloud.google.com/vertex-ai/docs/training/schedule-jobs-dws#requirements
void check_flex_start(const Value& job_spec, Notices& notices) {
  constexpr std::chrono::days kMaxRunTime{7};
  const auto& scheduling = job_spec["scheduling"];
  if (scheduling["strategy"].text() != "FLEX_START") return;

  List machine_specs;
  for (const auto& pool : job_spec["workerPoolSpecs"].items()) {
    if (pool.has("machineSpec")) machine_specs.push_back(pool["machineSpec"]);
  }
  if (std::ranges::none_of(machine_specs, may_support_flex_start)) {
    throw usage_error("on Vertex, --flex-start requires L4, A100, H100, H200 or B200 GPUs",
                      "ask for them, as in --gpu l4:1, or leave out --flex-start");
  }
  if (scheduling.has("timeout") && parse_duration(scheduling["timeout"].text()) > kMaxRunTime) {
    throw usage_error("on Vertex, a job with --flex-start can run for at most 7 days", "lower --max-run-time");
  }
  if (std::ranges::count(machine_specs, machine_specs.front()) != std::ssize(machine_specs)) {
    notices.warn("Vertex may refuse this job: --flex-start requires the same machine and GPUs in every pool");
  }
}

void check_nfs_server(const std::string& server, Notices& notices) {
  in_addr address{};
  if (inet_pton(AF_INET, server.c_str(), &address) != 1) {
    throw usage_error(fmt::format("Vertex cannot mount the NFS server {} by its name", server),
                      "give its private IP address, as in nfs://10.0.0.2/share");
  }

  // The ranges of RFC 1918. A VPC can be set up to use others privately.
  const auto bits = ntohl(address.s_addr);
  const bool is_private = bits >> 24U == 10 || bits >> 20U == 0xAC1 || bits >> 16U == 0xC0A8;
  if (!is_private) notices.warn(fmt::format("Vertex can mount {} only if it is a private address in your VPC", server));
}

// https://cloud.google.com/vertex-ai/docs/training/train-nfs-share
void check_nfs_mounts(const Value& job_spec, Notices& notices) {
  const bool has_network = job_spec.has("network") || job_spec.has("pscInterfaceConfig");
  for (const auto& pool : job_spec["workerPoolSpecs"].items()) {
    for (const auto& mount : pool["nfsMounts"].items()) {
      check_nfs_server(mount["server"].text(), notices);
      if (has_network) continue;
      notices.warn("Vertex reaches an NFS server only through your VPC; add --network, or pscInterfaceConfig");
    }
  }
}

}  // namespace

void check_limits(const Value& job_spec, Notices& notices) {
  check_flex_start(job_spec, notices);
  check_nfs_mounts(job_spec, notices);
}

}  // namespace train::vertex
