#include "backends/common/kubernetes/render/name_check.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/storage/uri.hpp"

namespace train::k8s {
namespace {

// The punctuation that each of Kubernetes' two kinds of name allows.
constexpr std::string_view kDnsLabelPunctuation = "-";
constexpr std::string_view kDnsSubdomainPunctuation = "-.";

bool starts_and_ends_with_alnum(const std::string& text) { return is_alnum(text.front()) && is_alnum(text.back()); }

// Only what Kubernetes adds to the rules for labels on every backend.
void check_label_ends(const std::string& key, const std::string& value) {
  const bool is_valid = is_alnum(key.back()) && (value.empty() || starts_and_ends_with_alnum(value));
  if (is_valid) return;
  throw usage_error(fmt::format("Kubernetes refuses the label '{}={}'", key, value),
                    "start and end both parts with a letter or digit");
}

void check_object_name(std::string_view flag, const std::string& name, std::string_view punctuation) {
  if (name.empty()) return;
  const bool is_valid = only_alnum_or(name, punctuation) && lower(name) == name && starts_and_ends_with_alnum(name);
  if (is_valid) return;
  throw usage_error(fmt::format("--{}: '{}' is not a Kubernetes name", flag, name),
                    "use lower-case letters, digits and -");
}

}  // namespace

void check_names(const JobSpec& spec, const Settings& settings) {
  for (const auto& [key, value] : spec.labels) check_label_ends(key, value);

  check_object_name(kNamespace.name, settings.cluster.name_space, kDnsLabelPunctuation);
  check_object_name(kServiceAccount.name, settings.service_account, kDnsSubdomainPunctuation);
  check_object_name("queue", spec.queue, kDnsSubdomainPunctuation);
  check_object_name("storage-secret", spec.storage_secret, kDnsSubdomainPunctuation);
  for (const auto& secret : settings.image_pull_secrets) {
    check_object_name(kImagePullSecret.name, secret, kDnsSubdomainPunctuation);
  }
  for (const auto& mount : spec.mounts) {
    const auto uri = parse_uri(mount.source);
    if (uri.kind == Uri::Kind::pvc) check_object_name("mount", uri.container, kDnsSubdomainPunctuation);
  }
}

}  // namespace train::k8s
