#include "core/storage/v4_grants.hpp"

#include "core/base/redaction.hpp"
#include "core/http/url.hpp"
#include "core/os/parallel.hpp"
#include "core/storage/store.hpp"

namespace train {
namespace {

std::string folder_url(const std::string& bucket_url, const std::string& folder) {
  return trim_trailing(bucket_url, '/') + "/" + url_encode(folder_prefix(folder), "/");
}

}  // namespace

WriteGrant grant_v4_writing(const SignedBucket& bucket, const std::string& folder, const std::string& subfolder,
                            Time time) {
  const auto prefix = folder_prefix(folder);
  PostPolicy policy{.bucket = bucket.name, .key_prefix = prefix + folder_prefix(subfolder)};
  if (!bucket.session_token.empty()) policy.fields["x-amz-security-token"] = bucket.session_token;

  auto fields = sign_post_policy(policy, bucket.signer, time);
  for (const auto& [name, value] : fields) {
    if (name.ends_with("-signature")) register_secret(value);
  }
  return {.method = WriteGrant::Method::post,
          .url = folder_url(bucket.url, ""),
          .prefix = prefix,
          .fields = std::move(fields),
          .max_bytes = bucket.max_post_bytes,
          .expiry = {.time = time + kGrantLifetime}};
}

ReadGrant grant_v4_reading(const SignedBucket& bucket, const std::string& folder, const Strings& names, Time time) {
  StringMap parameters;
  if (!bucket.session_token.empty()) parameters["X-Amz-Security-Token"] = bucket.session_token;
  const auto query = presigned_query(std::move(parameters), bucket.signer, time);
  const auto url = folder_url(bucket.url, folder);

  // An RSA signature takes about a millisecond.
  constexpr std::size_t kThreads = 8;
  Strings signatures(names.size());
  run_in_parallel(names.size(), kThreads, [&](std::size_t index) {
    const auto unsigned_url = url + url_encode(names[index], "/") + "?" + query;
    signatures[index] = signature_of_url(unsigned_url, bucket.signer, time);
  });
  return {.url = url,
          .query = query + "&" + signature_parameter(bucket.signer) + "=",
          .signatures = std::move(signatures),
          .expiry = {.time = time + kGrantLifetime}};
}

ReadGrant grant_public_reading(const std::string& bucket_url, const std::string& folder, Time time) {
  return {.url = folder_url(bucket_url, folder), .expiry = {.time = time + kGrantLifetime, .never_comes = true}};
}

}  // namespace train
