#include "backends/common/kubernetes/render/job_secret.hpp"

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/objects.hpp"
#include "backends/common/secret_lookups.hpp"
#include "core/base/digest.hpp"
#include "core/spec/names.hpp"

namespace train::k8s {

std::string job_secret_name(const JobSpec& spec) { return dns_name(spec.name) + kOwnSecretSuffix; }

void add_job_secret(Plan& plan, const Job& job, const Settings& settings, const StringMap& downloads) {
  if (job.secret_values.empty() && downloads.empty()) return;

  auto secret = new_object(kSecret, job_secret_name(job.spec), job.spec, settings);
  secret.set("immutable", true);
  for (const auto& [name, value] : job.secret_values) secret.slot("data").set(name, to_base64(value));
  secret.set_unless_empty("stringData", downloads);
  const auto index = add_secret(plan, std::move(secret));

  // An ordinary URL stays as it is. A file in a store gets a presigned URL at submit.
  for (const auto& [variable, location] : downloads) {
    const auto uri = try_parse_uri(location);
    if (uri) reserve_secret_key(plan, index, variable, presigned_url_of(*uri));
  }
}

}  // namespace train::k8s
