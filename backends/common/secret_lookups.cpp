#include "backends/common/secret_lookups.hpp"

#include <fmt/format.h>

#include "core/backend/context.hpp"
#include "core/base/error.hpp"

namespace train {
namespace {

AwsKeys long_lived_s3_keys(Context& context) {
  auto keys = context.logins.aws().keys();
  const bool is_temporary = !keys.session.empty();
  if (!keys.id.empty() && !is_temporary) return keys;

  const auto* found = keys.id.empty() ? "none" : "only a temporary one";
  throw Error(ErrorKind::rejected,
              fmt::format("the service requires a long-lived S3 access key, and there is {}", found),
              "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
}

std::string presign(Context& context, const Uri& uri) {
  auto& store = context.stores.open(uri);
  // Signing works offline, so without this check a missing file would fail only inside the job.
  if (!store.stat(uri.path)) throw Error(ErrorKind::rejected, "there is no file " + uri.text());
  return store.presigned_url(uri.path);
}

}  // namespace

SecretLookup presigned_url_of(const Uri& uri) {
  return {.placeholder = fmt::format("<a presigned URL for {}>", uri.text()),
          .fetch = [uri](Context& context) { return presign(context, uri); },
          .needs_uploads = true};
}

SecretLookup azure_account_key_of(const Uri& uri) {
  return {.placeholder = fmt::format("<the key of {}>", uri.account),
          .fetch = [uri](Context& context) { return context.stores.azure_key(uri); }};
}

SecretLookup s3_access_key_id() {
  return {.placeholder = "<the S3 access key>",
          .fetch = [](Context& context) { return long_lived_s3_keys(context).id; }};
}

SecretLookup s3_secret_access_key() {
  return {.placeholder = "<the S3 secret key>",
          .fetch = [](Context& context) { return long_lived_s3_keys(context).secret; }};
}

}  // namespace train
