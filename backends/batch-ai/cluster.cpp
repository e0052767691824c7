#include "backends/batch-ai/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/azure/vm_sizes.hpp"
#include "core/base/error.hpp"
#include "core/document/json.hpp"

namespace train::batch_ai {
namespace {

const Size& size_of_replicas(const JobSpec& spec) { return spec.roles.begin()->second.size; }

std::string vm_size_for(const NewCluster& cluster, const Size& size, Notices& notices) {
  if (cluster.vm_size.empty()) return choose_azure_size(size, AzureEra::year_2018, notices).name;
  check_azure_size(cluster.vm_size, size.accelerator, AzureEra::year_2018, notices);
  return cluster.vm_size;
}

Value scale_settings(const NewCluster& cluster, int job_nodes) {
  const auto initial_nodes = std::max<std::int64_t>(cluster.min_nodes, job_nodes);
  const auto max_nodes = cluster.max_nodes.value_or(initial_nodes);
  if (max_nodes < initial_nodes) {
    throw usage_error(
        fmt::format("--max-nodes {} is less than the job's {} or --min-nodes", max_nodes, count_of(job_nodes, "node")));
  }

  if (cluster.min_nodes == max_nodes) {
    return Map{{"manual", Map{{"targetNodeCount", max_nodes}, {"nodeDeallocationOption", "requeue"}}}};
  }
  return Map{{"autoScale", Map{{"minimumNodeCount", cluster.min_nodes},
                               {"maximumNodeCount", max_nodes},
                               {"initialNodeCount", initial_nodes}}}};
}

Value image_configuration(const VmImage& image) {
  return Map{{"imageReference", Map{{"publisher", image.publisher}, {"offer", image.offer}, {"sku", image.sku}}}};
}

}  // namespace

void add_new_cluster(Plan& plan, const JobSpec& spec, int job_nodes, const Volumes& volumes, const Settings& settings) {
  const auto& cluster = settings.new_cluster.get();
  Value properties;
  properties.set("vmSize", vm_size_for(cluster, size_of_replicas(spec), plan.notices));
  properties.set("vmPriority", spec.spot ? "lowpriority" : "dedicated");
  properties.set("scaleSettings", scale_settings(cluster, job_nodes));
  if (cluster.vm_image) properties.set("virtualMachineConfiguration", image_configuration(*cluster.vm_image));
  properties.set("nodeSetup", Map{{"mountVolumes", write_volumes(volumes)}});
  properties.set("userAccountSettings",
                 Map{{"adminUserName", cluster.admin_user}, {"adminUserSshPublicKey", cluster.ssh_public_key}});

  // Both API versions require a region. In 2018 it belongs to the workspace, which may have to be created too.
  const auto& region = settings.region.get();
  Value body;
  if (settings.is_2017_api()) body.set("location", region);
  body.set("properties", std::move(properties));
  plan.shared.push_back(std::move(body));

  const PlanPath mount_volumes{.section = PlanPath::Section::shared,
                               .object = plan.shared.size() - 1,
                               .keys = {"properties", "nodeSetup", "mountVolumes"}};
  reserve_account_keys(plan, mount_volumes, volumes);
  plan.submit_only_steps.push_back("create the cluster, if it is missing, as " + to_json(plan.shared.back()));
}

void report_unused_cluster_settings(const JobSpec& spec, const Settings& settings, Notices& notices) {
  Strings unused;
  if (size_of_replicas(spec) != Size()) unused.emplace_back("the job's size");
  if (spec.spot) unused.emplace_back("--spot");
  append(unused, settings.new_cluster_flags);
  if (unused.empty()) return;

  const auto message =
      fmt::format("the cluster decides size and priority, so {} {} only when a cluster is created (--create-cluster)",
                  join(unused, ", "), unused.size() == 1 ? "applies" : "apply");
  // The command that once created the cluster must still pass --strict when it is run again.
  if (settings.create_cluster) {
    notices.note(message);
  } else {
    notices.ignored(message);
  }
}

}  // namespace train::batch_ai
