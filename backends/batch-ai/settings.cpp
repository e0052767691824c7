#include "backends/batch-ai/settings.hpp"

#include <fmt/format.h>

#include "backends/common/azure/shared_settings.hpp"
#include "core/base/error.hpp"
#include "core/document/document.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/spec/job_spec.hpp"

namespace train::batch_ai {
namespace {

ApiVersion parse_api_version(const SettingValues& values) {
  const bool is_2017 = values.get(kApiVersion) == name_of(ApiVersion::v2017_09_01_preview);
  return is_2017 ? ApiVersion::v2017_09_01_preview : ApiVersion::v2018_05_01;
}

// The aliases of `az batchai cluster create --image`.
VmImage parse_vm_image(const std::string& alias) {
  if (alias == "UbuntuDSVM") {
    return {.publisher = "microsoft-ads", .offer = "linux-data-science-vm-ubuntu", .sku = "linuxdsvmubuntu"};
  }
  return {.publisher = "Canonical", .offer = "UbuntuServer", .sku = "16.04-LTS"};
}

std::string read_ssh_public_key(const Path& path) {
  if (!path_exists(path)) {
    throw usage_error(fmt::format("a new cluster needs an SSH key, and {} does not exist", path.string()),
                      "create one with ssh-keygen, or give --ssh-key");
  }

  // The content is sent to the service, so a private key must not pass.
  auto key = trim(read_text_file(path));
  if (!key.starts_with("ssh-") && !key.starts_with("ecdsa-")) {
    throw usage_error(path.string() + " is not a public SSH key", "give the file that ends in .pub");
  }
  return key;
}

NewCluster parse_new_cluster(const SettingValues& values) {
  NewCluster cluster{.vm_size = values.get(kVmSize),
                     .min_nodes = parse_integer(values.get(kMinNodes, "0"), 0, kMaxReplicas),
                     .admin_user = values.get(kAdminUser, "train")};
  if (values.has(kMaxNodes)) cluster.max_nodes = parse_integer(values.get(kMaxNodes), 1, kMaxReplicas);
  if (values.has(kVmImage)) cluster.vm_image = parse_vm_image(values.get(kVmImage));

  const Path default_key = Path(home_folder()) / ".ssh" / "id_rsa.pub";
  cluster.ssh_public_key = read_ssh_public_key(values.get(kSshKey, default_key));
  return cluster;
}

Strings given_new_cluster_flags(const SettingValues& values) {
  Strings flags;
  for (const auto* setting : {&kVmSize, &kMinNodes, &kMaxNodes, &kVmImage, &kAdminUser, &kSshKey}) {
    if (values.has(*setting)) flags.push_back(fmt::format("--{}", setting->name));
  }
  return flags;
}

}  // namespace

std::string name_of(ApiVersion version) {
  return version == ApiVersion::v2017_09_01_preview ? "2017-09-01-preview" : "2018-05-01";
}

std::vector<const Setting*> declared_settings() {
  return {&azure::kSubscription,
          &azure::kResourceGroup,
          &azure::kWorkspace,
          &azure::kExperiment,
          &azure::kCluster,
          &azure::kEndpoint,
          &kRegion,
          &kApiVersion,
          &kClusterMount,
          &kCreateCluster,
          &kVmSize,
          &kMinNodes,
          &kMaxNodes,
          &kVmImage,
          &kAdminUser,
          &kSshKey};
}

Settings parse_settings(const SettingValues& values) {
  Settings settings{.api_version = parse_api_version(values),
                    .endpoint = defer_error([&] { return azure::parse_endpoint(values); }),
                    .region = defer_error([&] { return values.require(kRegion, azure::az_default("location")); }),
                    .cluster = defer_error([&] { return azure::parse_cluster(values); }),
                    .cluster_mounts = defer_error([&] { return azure::parse_store_names(values, kClusterMount); }),
                    .create_cluster = values.is_on(kCreateCluster),
                    .new_cluster_flags = given_new_cluster_flags(values)};
  if (settings.create_cluster) settings.new_cluster = defer_error([&] { return parse_new_cluster(values); });

  const auto provider_path = azure::parse_provider_path(values, "Microsoft.BatchAI");
  if (settings.is_2017_api()) {
    settings.scope_path = provider_path;
    settings.jobs_parent_path = DeferredSetting(provider_path);
    settings.experiment_label = values.get(azure::kExperiment);
  } else {
    settings.scope_path = provider_path + "/workspaces/" + azure::parse_workspace(values);
    settings.jobs_parent_path =
        defer_error([&] { return settings.scope_path + "/experiments/" + azure::parse_experiment(values); });
  }
  return settings;
}

}  // namespace train::batch_ai
