#include "backends/common/kubernetes/native/resources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/placement.hpp"
#include "backends/common/native/sizes.hpp"
#include "core/catalog/tpus.hpp"

namespace train::k8s {
namespace {

constexpr std::string_view kTpuNodeResource = "cloud-tpus.google.com/";

// The members of a map, which are taken out as they are used.
class Entries {
 public:
  explicit Entries(const std::vector<Field>& members) : members_(members) {}

  std::optional<Field> take(std::string_view key) {
    const auto found = std::ranges::find(members_, key, &Field::key);
    if (found == members_.end()) return std::nullopt;
    auto field = *found;
    members_.erase(found);
    return field;
  }
  [[nodiscard]] const std::vector<Field>& rest() const { return members_; }

 private:
  std::vector<Field> members_;
};

class ResourceReader {
 public:
  ResourceReader(const Fields& resources, const Fields& pod_spec, PodImport& pod)
      : requests_(resources.members("requests")),
        limits_(resources.members("limits")),
        selectors_(pod_spec.members("nodeSelector")),
        pod_(pod),
        size_(pod.pod.role.size) {}

  void read(const Value& pod_metadata) {
    read_cpus();
    read_memory();
    read_gpus();
    // A cluster that train knows no TPUs on still gets the pod's own words for them.
    if (!pod_.import.is_at_home() || pod_.import.destination_has(Feature::tpus)) {
      read_tpu_node(pod_metadata);
      read_tpu_slice();
    }

    for (const auto& field : requests_.rest()) keep_resource("requests", field);
    for (const auto& field : limits_.rest()) keep_resource("limits", field);
    for (const auto& field : selectors_.rest()) {
      if (pod_.import.is_at_home()) pod_.pod_overlay().slot("nodeSelector").set(field.key(), field.text());
      if (!pod_.import.is_at_home()) pod_.import.ignore(field);
    }
  }

 private:
  void keep_resource(const char* section, const Field& field) {
    if (pod_.import.is_at_home()) {
      pod_.container_overlay().slot("resources").slot(section).set(field.key(), field.value());
    } else {
      pod_.import.ignore(field);
    }
  }

  // Without a request, the limit is the request too. train sets no limit of its own.
  void read_cpus() {
    const auto request = requests_.take("cpu");
    const auto limit = limits_.take("cpu");
    if (const auto& amount = request ? request : limit) size_.millicpus = amount->parsed(parse_millicpus);
    const bool limit_says_more = limit && limit->parsed(parse_millicpus) != size_.millicpus;
    if (limit && (limit_says_more || pod_.import.is_at_home())) keep_resource("limits", *limit);
  }

  // train's memory is both the request and the limit.
  void read_memory() {
    const auto request = requests_.take("memory");
    const auto limit = limits_.take("memory");
    const auto& amount = limit ? limit : request;
    if (!amount) return;
    size_.memory_bytes = amount->parsed(parse_bytes);
    if (!limit && pod_.import.is_at_home()) {
      pod_.container_overlay().slot("resources").slot("limits").set("memory", Value());
    }
    if (request && request->parsed(parse_bytes) != size_.memory_bytes) keep_resource("requests", *request);
  }

  std::optional<Field> take_amount(std::string_view resource) {
    const auto request = requests_.take(resource);
    const auto limit = limits_.take(resource);
    if (request && limit && request->text() != limit->text()) throw request->error("it must equal the limit");
    return limit ? limit : request;
  }

  void read_gpus() {
    const auto amount = take_amount(kGpuResource);
    if (amount) size_.accelerator.count = amount->integer(0, kMaxReplicas);
    if (size_.accelerator.count == 0 || pod_.import.is_at_home()) return;
    if (const auto model = selectors_.take("cloud.google.com/gke-accelerator")) {
      size_.accelerator.type = known_gpu_type(*model, model->text(), pod_.import);
    }
  }

  // As in cloud-tpus.google.com/preemptible-v3: 8.
  void read_tpu_node(const Value& pod_metadata) {
    const auto is_tpu = [](const Field& field) { return field.key().starts_with(kTpuNodeResource); };
    const auto found = std::ranges::find_if(limits_.rest(), is_tpu);
    if (found == limits_.rest().end()) return;

    const auto resource = found->key();
    const auto amount = take_amount(resource);
    if (!amount) return;
    const auto cores = amount->integer(1, kMaxReplicas);
    const auto version = resource.substr(kTpuNodeResource.size());
    auto& spec = pod_.import.spec;
    spec.spot = version.starts_with("preemptible-");
    spec.tpu = Tpu{.type = fmt::format("{}-{}", split(version, "-").back(), cores),
                   .tf_version = pod_metadata["annotations"][kTpuVersionAnnotation].text()};
    if (pod_.import.is_at_home()) pod_.import.job.flags["tpu-api"] = "node";
  }

  void read_tpu_slice() {
    const auto chips = take_amount(kTpuResource);
    if (!chips) return;
    const auto label = selectors_.take("cloud.google.com/gke-tpu-accelerator");
    const auto topology = selectors_.take("cloud.google.com/gke-tpu-topology");
    if (!label || !topology) {
      throw chips->error("the pod does not say which TPU it needs",
                         "add gke-tpu-accelerator and gke-tpu-topology to its nodeSelector");
    }
    pod_.import.spec.tpu = Tpu{.type = tpu_type_of_node_label(label->text()),
                               .topology = topology->text(),
                               .chips_per_host = chips->integer(1, kMaxReplicas)};
  }

  Entries requests_;
  Entries limits_;
  Entries selectors_;
  PodImport& pod_;
  Size& size_;
};

}  // namespace

void read_resources(const Fields& container, const Fields& pod_spec, const Value& pod_metadata, PodImport& pod) {
  const auto resources = container.whole().member("resources");
  container.pass_over("resources");
  const auto fields = native_fields(resources, {"requests", "limits", "claims"});
  ResourceReader(fields, pod_spec, pod).read(pod_metadata);

  if (const auto claims = fields["claims"]) {
    if (pod.import.is_at_home()) pod.container_overlay().slot("resources").set("claims", claims->value());
    if (!pod.import.is_at_home()) pod.import.ignore(*claims);
  }
}

}  // namespace train::k8s
