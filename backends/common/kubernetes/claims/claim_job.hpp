#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "backends/common/kubernetes/settings.hpp"
#include "core/document/value.hpp"

// The Job whose one pod lets train reach a PVC. A bare pod would not do: once it has ended by itself nothing deletes
// it, and it keeps the PVC from being deleted.
namespace train::k8s {

// A label of the Job and its pod, whose value is the Job's name.
constexpr const char* kClaimJobLabel = "train/pvc-access";
constexpr const char* kClaimContainer = "pvc";

// The ways to ask for resources, in the order in which they are tried. Limits slow a copy down, but a quota or a
// LimitRange may demand them.
enum class ClaimPodSize : std::uint8_t { no_limits, limits, namespace_defaults, small_limits };

struct ClaimJobInputs {
  std::string name;
  Value pvc;
  // The pods that mount the PVC, or did until they ended.
  List users;
  bool writes = false;
  bool is_restricted = false;
  bool assigns_user_ids = false;
  ClaimPodSize size = ClaimPodSize::no_limits;
  // The group to give the volume to. That changes every file, so it is only for an empty volume.
  std::optional<std::int64_t> new_group;
};

Value render_claim_job(const ClaimJobInputs& inputs, const Settings& settings);

// Where the pod mounts a PVC. Jobs have it there too, so the absolute links that they make lead to the same files.
std::string claim_mount_path(const std::string& claim);
// The command that answers requests in that pod.
Strings serve_command(const std::string& token);

bool has_access_mode(const Value& pvc, std::string_view mode);
bool mounts_claim(const Value& pod, const std::string& claim);

}  // namespace train::k8s
