#include "backends/common/kubernetes/doctor/cloud.hpp"

#include <algorithm>
#include <array>

#include "core/document/json.hpp"
#include "core/http/url.hpp"
#include "core/spec/spec_file.hpp"

namespace train::k8s {
namespace {

struct Signs {
  const char* cloud;
  const char* provider;
  const char* label_prefix;
  const char* host_suffix;
  const char* version_part;
};

constexpr std::array<Signs, 3> kSigns{{{"aks", "azure://", "kubernetes.azure.com/", ".azmk8s.io", "-aks"},
                                       {"gke", "gce://", "cloud.google.com/gke-", ".gke.goog", "-gke."},
                                       {"eks", "aws://", "eks.amazonaws.com/", ".eks.amazonaws.com", "-eks-"}}};

}  // namespace

bool depends_on_cloud(const JobSpec& spec) {
  return spec.spot || uses_gpus(spec) || contains(to_json(write_spec(spec)), "gs://");
}

std::string detect_cloud(Api& api) {
  const auto host = parse_url(api.access().server).host;
  for (const auto& signs : kSigns) {
    if (host.ends_with(signs.host_suffix)) return signs.cloud;
  }
  const auto node = api.try_get(api.path(kNode) + "?limit=1").value_or(Value())["items"].first();
  // Anyone may read the version.
  const auto version = api.try_get("/version").value_or(Value())["gitVersion"].text();
  for (const auto& signs : kSigns) {
    const bool labelled = std::ranges::any_of(node["metadata"]["labels"].members(), [&](const auto& entry) {
      return entry.first.starts_with(signs.label_prefix);
    });
    if (labelled || node["spec"]["providerID"].text().starts_with(signs.provider) ||
        contains(version, signs.version_part))
      return signs.cloud;
  }
  return {};
}

}  // namespace train::k8s
