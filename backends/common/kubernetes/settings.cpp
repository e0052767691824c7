#include "backends/common/kubernetes/settings.hpp"

#include <fmt/format.h>

#include "backends/common/azure/shared_settings.hpp"
#include "core/base/units.hpp"
#include "core/document/json.hpp"

namespace train::k8s {
namespace {

constexpr std::int64_t kMaxInlineCodeBytes = 8 * kMiB;

std::optional<Cloud> parse_cloud(const SettingValues& values) {
  for (const auto cloud : {Cloud::none, Cloud::aks, Cloud::gke, Cloud::eks}) {
    if (values.get(kCloud) == cloud_name(cloud)) return cloud;
  }
  return std::nullopt;
}

std::optional<PodSecurity> parse_pod_security(const SettingValues& values) {
  if (!values.has(kPodSecurity)) return std::nullopt;
  return values.get(kPodSecurity) == "restricted" ? PodSecurity::restricted : PodSecurity::baseline;
}

StringMap parse_node_selectors(const SettingValues& values) {
  StringMap selectors;
  for (const auto& text : values.all(kNodeSelector)) {
    const auto [key, value] = cut(text, "=");
    const bool is_valid = contains(text, "=") && only_alnum_or(key, "-_./") && only_alnum_or(value, "-_.");
    if (!is_valid) throw usage_error(fmt::format("--node-selector: '{}' is not KEY=VALUE", text));

    // The last value wins, so the command line overrides the target.
    selectors[key] = value;
  }
  return selectors;
}

std::int64_t parse_inline_code_limit(const SettingValues& values) {
  try {
    const auto limit = parse_bytes(values.get(kInlineCodeLimit, "2Mi"));
    if (limit > kMaxInlineCodeBytes) {
      throw usage_error("it cannot exceed 8Mi, because ConfigMaps are stored in etcd");
    }
    return limit;
  } catch (const Error& error) {
    throw error.at("--inline-code-limit");
  }
}

// "data,size=20Gi,account=acct". The PVC's name may also be written claim=data.
NewShare parse_new_share(const std::string& text) {
  std::string pvc;
  std::string size = "100Gi";
  std::string account;
  for (const auto& item : split(text, ",")) {
    const auto [key, value] = split_once(item, "=").value_or(std::pair{"claim", item});
    if (key == "claim") {
      pvc = value;
    } else if (key == "size") {
      size = value;
    } else if (key == "account") {
      account = value;
    } else {
      throw usage_error("--new-share: unknown key " + key, "write it like data,size=20Gi,account=acct");
    }
  }

  const bool is_valid = !pvc.empty() && only_alnum_or(pvc, "-.") && only_alnum_or(account, "");
  if (!is_valid) throw usage_error("--new-share: '" + text + "' names no valid PVC and account");
  try {
    const auto bytes = parse_bytes(size);
    return {.pvc = pvc, .bytes = bytes, .account = account};
  } catch (const Error& error) {
    throw error.at("--new-share");
  }
}

std::vector<NewShare> parse_new_shares(const SettingValues& values) {
  std::vector<NewShare> shares;
  for (const auto& text : values.all(kNewShare)) shares.push_back(parse_new_share(text));
  return shares;
}

List parse_claims_in_file(const SettingValues& values) {
  List claims;
  for (const auto& text : values.all(kClaimInFile)) {
    auto claim = parse_json(text).value_or(Value());
    claim.slot("metadata").set_unless_empty("namespace", values.get(kNamespace));
    claims.push_back(std::move(claim));
  }
  return claims;
}

std::optional<UserIds> parse_pvc_user(const SettingValues& values) {
  if (!values.has(kPvcUser)) return std::nullopt;
  const auto text = values.get(kPvcUser);
  const auto [user, group] = split_once(text, ":").value_or(std::pair{text, text});
  try {
    constexpr std::int64_t kMaxId = 2'147'483'647;
    return UserIds{.user = parse_integer(user, 0, kMaxId), .group = parse_integer(group, 0, kMaxId)};
  } catch (const Error& error) {
    throw error.at("--pvc-user");
  }
}

}  // namespace

std::string cloud_name(Cloud cloud) {
  switch (cloud) {
    case Cloud::aks: return "aks";
    case Cloud::gke: return "gke";
    case Cloud::eks: return "eks";
    case Cloud::none: break;
  }
  return "none";
}

std::vector<const Setting*> settings_with(const std::vector<const Setting*>& own) {
  std::vector all{&kKubeconfig,     &kContext,       &kNamespace,   &kServiceAccount, &kImagePullSecret,
                  &kCloud,          &kNodeSelector,  &kPodSecurity, &kVmSize,         &kInlineCodeLimit,
                  &kCopyStorageKey, &kAzureClientId, &kNewShare,    &kPvcImage,       &kPvcUser};
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

Settings parse_settings(const SettingValues& values) {
  return {
      .cluster = {.kubeconfig = values.get(kKubeconfig),
                  .context = values.get(kContext),
                  .name_space = values.get(kNamespace)},
      .service_account = values.get(kServiceAccount),
      .image_pull_secrets = values.all(kImagePullSecret),
      .cloud = parse_cloud(values),
      .pod_security = parse_pod_security(values),
      .node_selectors = defer_error([&] { return parse_node_selectors(values); }),
      .vm_size = values.get(kVmSize),
      .inline_code_limit = defer_error([&] { return parse_inline_code_limit(values); }),
      .copy_storage_key = values.is_on(kCopyStorageKey),
      .azure_client_id = values.get(kAzureClientId),
      .new_shares = defer_error([&] { return parse_new_shares(values); }),
      .claims_in_file = parse_claims_in_file(values),
      .pvc_image = values.get(kPvcImage),
      .pvc_user = defer_error([&] { return parse_pvc_user(values); }),
  };
}

std::optional<Workload> parse_workload(const SettingValues& values) {
  if (!values.has(kWorkload)) return std::nullopt;
  return values.get(kWorkload) == "jobset" ? Workload::job_set : Workload::job;
}

Cloud cloud_of(const Settings& settings, const Facts& facts) { return settings.cloud.value_or(facts.cloud); }

bool is_restricted(const Settings& settings, const Facts& facts) {
  return settings.pod_security.value_or(facts.pod_security) == PodSecurity::restricted;
}

}  // namespace train::k8s
