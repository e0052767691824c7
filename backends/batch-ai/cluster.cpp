#include <fmt/format.h>

#include <algorithm>

#include "backends/batch-ai/render.hpp"
#include "backends/common/azure/vm_sizes.hpp"
#include "backends/common/secret_lookups.hpp"
#include "backends/common/staging.hpp"
#include "core/document/document.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"

namespace train::batch_ai {
namespace {

Value scale_settings(int nodes, const SettingValues& settings) {
  const auto least = parse_integer(settings.get(kMinNodes, "0"), 0, kMaxReplicas);
  const auto most =
      parse_integer(settings.get(kMaxNodes, std::to_string(std::max<std::int64_t>(nodes, least))), 1, kMaxReplicas);
  if (most < nodes || most < least)
    throw usage_error(
        fmt::format("--max-nodes {} is less than the job's {} or --min-nodes", most, count_of(nodes, "node")));
  if (least == most) return Map{{"manual", Map{{"targetNodeCount", most}, {"nodeDeallocationOption", "requeue"}}}};
  return Map{{"autoScale", Map{{"minimumNodeCount", least},
                               {"maximumNodeCount", most},
                               {"initialNodeCount", std::max<std::int64_t>(least, nodes)}}}};
}

std::string public_key(const SettingValues& settings) {
  const auto path = settings.get(kSshKey, home_folder() + "/.ssh/id_rsa.pub");
  if (!path_exists(path))
    throw usage_error("a new cluster needs an SSH key, and there is no " + path,
                      "make one with ssh-keygen, or give --ssh-key");
  auto key = trim(read_text_file(path));
  if (!key.starts_with("ssh-") && !key.starts_with("ecdsa-"))
    throw usage_error(path + " is not a public SSH key", "give the file that ends in .pub");
  return key;
}

}  // namespace

void add_volume(Value& volumes, const Uri& uri, const std::string& folder) {
  const bool share = uri.kind == Uri::Kind::azure_files;
  volumes.slot(share ? "azureFileShares" : "azureBlobFileSystems")
      .push(Map{{"accountName", uri.account},
                {share ? "azureFileUrl" : "containerName", share ? uri.root().text() : uri.container},
                {"credentials", Map{{"accountKey", ""}}},
                {"relativeMountPath", folder}});
}

void reserve_volume_keys(Plan& plan, const PlanPath& path, const std::vector<Uri>& stores) {
  std::map<std::string, int> next_position;
  for (const auto& uri : stores) {
    const std::string list = uri.kind == Uri::Kind::azure_files ? "azureFileShares" : "azureBlobFileSystems";
    auto key_path = path;
    append(key_path.keys, {list, std::to_string(next_position[list]++), "credentials", "accountKey"});
    reserve_secret(plan, std::move(key_path), azure_account_key_of(uri));
  }
}

Value cluster_body(const JobSpec& spec, int nodes, Value volumes, const SettingValues& settings, Notices& notices) {
  check_azure_size(settings.get(kVmSize), spec.roles.begin()->second.size.accelerator, true, notices);
  Value properties =
      Map{{"vmSize", settings.has(kVmSize) ? settings.get(kVmSize)
                                           : choose_azure_size(spec.roles.begin()->second.size, true, notices).name},
          {"vmPriority", spec.spot ? "lowpriority" : "dedicated"},
          {"scaleSettings", scale_settings(nodes, settings)}};
  if (settings.has(kVmImage)) {
    const auto names =
        split(settings.get(kVmImage) == "UbuntuDSVM" ? "microsoft-ads linux-data-science-vm-ubuntu linuxdsvmubuntu"
                                                     : "Canonical UbuntuServer 16.04-LTS",
              " ");
    properties.slot("virtualMachineConfiguration")
        .set("imageReference", Map{{"publisher", names[0]}, {"offer", names[1]}, {"sku", names[2]}});
  }
  properties.slot("nodeSetup").set("mountVolumes", std::move(volumes));
  properties.set("userAccountSettings", Map{{"adminUserName", settings.get(kAdminUser, "train")},
                                            {"adminUserSshPublicKey", public_key(settings)}});
  const auto region = location(settings);  // the workspace needs it, where the cluster does not
  return has_workspaces(settings) ? Map{{"properties", properties}}
                                  : Map{{"location", region}, {"properties", properties}};
}

}  // namespace train::batch_ai
