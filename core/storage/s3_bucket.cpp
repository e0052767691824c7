#include "core/storage/s3_bucket.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/auth/signature_v4.hpp"
#include "core/base/error.hpp"
#include "core/document/xml.hpp"
#include "core/http/byte_range.hpp"
#include "core/http/url.hpp"

namespace train {
namespace {

// Where the bucket really is, if the request failed for going to another region. Otherwise "".
std::string corrected_region(const Response& response, const Value& error) {
  if (response.status != 301 && response.status != 400) return {};
  const auto region =
      error["Region"].empty() ? lookup(response.headers, "x-amz-bucket-region") : error["Region"].text();
  // It becomes part of a host name.
  return only_alnum_or(region, "-") ? region : "";
}

bool keys_may_have_expired(const Response& response, const Value& error) {
  // The code is ExpiredToken, InvalidToken or TokenRefreshRequired. The reply to a HEAD has no body to say so.
  return contains(error["Code"].text(), "Token") || (response.status == 400 && response.body.empty());
}

// S3 asks for a retry in two kinds of reply whose status does not say so.
int effective_s3_status(const Request& request, const Response& response) {
  constexpr int kRequestTimeout = 408;
  constexpr int kInternalError = 500;

  // Joining an upload's parts takes long, so S3 sends its 200 before it knows the result.
  const bool may_fail_late = request.method == "POST" && response.status == 200;
  if (may_fail_late && parse_xml(response.body).has("Code")) return kInternalError;

  if (response.status != 400) return response.status;
  const auto code = parse_xml(response.body)["Code"].text();
  const bool is_transient = code == "RequestTimeout" || code == "PriorRequestNotComplete";
  return is_transient ? kRequestTimeout : response.status;
}

// What temporary keys have signed ends with them.
void limit_to_keys(GrantExpiry& expiry, const AwsKeys& keys) {
  if (keys.session.empty()) return;
  expiry.time = std::min(expiry.time, keys.expiry);
  expiry.may_be_sooner = keys.expiry == Time::max();
  expiry.remedy = "it ends with your temporary AWS credentials, and a long-lived access key gives 7 days";
}

}  // namespace

S3Bucket::S3Bucket(HttpClient& http, AwsLogin& login, Uri root)
    : http_(http),
      login_(login),
      root_(std::move(root)),
      endpoint_(login.endpoint("s3")),
      connection_(login.connection()),
      region_(login.region()) {}

void S3Bucket::authorize(Request& request) {
  const auto keys = login_.keys();
  if (!keys.id.empty()) sign_s3_request(request, keys, region(), http_.clock().now());
}

Response S3Bucket::send(const StoreRequest& request) {
  // Enough to correct both the region and the keys.
  constexpr int kMaxAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    auto response = http_.send({.method = request.method,
                                .url = with_query(url_of(request.path), request.query),
                                .headers = request.headers,
                                .body = request.body,
                                .connection = connection_},
                               this, effective_s3_status);
    if (request.accepts(response)) return response;

    const auto error = parse_xml(response.body);
    const bool recovered = attempt < kMaxAttempts && recover_from(response, error);
    if (recovered) continue;
    throw error_for(request, response, request.method == "HEAD" ? explain_failed_head(request, response) : error);
  }
}

// The reply to a HEAD has no body, and so no reason. A GET of the object's first byte is refused alike, and has one.
Value S3Bucket::explain_failed_head(const StoreRequest& request, const Response& refusal) {
  const bool is_client_error = refusal.status >= 400 && !refusal.transient();
  if (!is_client_error) return {};

  const auto response = http_.send(
      {.url = url_of(request.path), .headers = {{"range", byte_range(0, 1)}}, .connection = connection_}, this);
  return response.status == refusal.status ? parse_xml(response.body) : Value();
}

bool S3Bucket::recover_from(const Response& response, const Value& error) {
  const auto real_region = corrected_region(response, error);
  if (!real_region.empty()) {
    const std::scoped_lock lock(region_mutex_);
    region_ = real_region;
    return true;
  }
  if (keys_may_have_expired(response, error)) return login_.renew();
  return false;
}

Error S3Bucket::error_for(const StoreRequest& request, const Response& response, const Value& error) {
  const auto action = fmt::format("cannot {} {}", request.verb(), root_.child(request.path).text());
  const auto reason = error["Code"].empty() ? "" : error["Code"].text() + ": " + error["Message"].text();
  if (response.status != 403) return reply_error(response, action, reason);

  const bool is_anonymous = login_.keys().id.empty();
  const char* hint =
      is_anonymous ? "no AWS credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
                   : "check the AWS credentials and their permissions";
  return reply_error(response, action, reason, hint);
}

std::string S3Bucket::presigned_url(const std::string& path) {
  const auto keys = login_.keys();
  if (keys.id.empty()) return url_of(path);

  StringMap query;
  if (!keys.session.empty()) query["X-Amz-Security-Token"] = keys.session;
  return presign_url(url_of(path), query, s3_signer(keys, region()), http_.clock().now());
}

void S3Bucket::check_can_grant_writing() {
  if (!login_.keys().id.empty()) return;
  throw Error(ErrorKind::rejected, "no AWS credentials were found",
              "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE");
}

WriteGrant S3Bucket::grant_writing(const std::string& folder, const std::string& subfolder) {
  check_can_grant_writing();
  const auto keys = login_.keys();
  auto grant = grant_v4_writing(signed_with(keys), folder, subfolder, http_.clock().now());
  limit_to_keys(grant.expiry, keys);
  return grant;
}

ReadGrant S3Bucket::grant_reading(const std::string& folder, const Strings& names) {
  const auto keys = login_.keys();
  if (keys.id.empty()) return grant_public_reading(url_of(""), folder, http_.clock().now());

  auto grant = grant_v4_reading(signed_with(keys), folder, names, http_.clock().now());
  limit_to_keys(grant.expiry, keys);
  return grant;
}

SignedBucket S3Bucket::signed_with(const AwsKeys& keys) {
  constexpr std::int64_t kMaxPostBytes = 5 * kGiB;
  return {.name = root_.container,
          .url = url_of(""),
          .signer = s3_signer(keys, region()),
          .session_token = keys.session,
          .max_post_bytes = kMaxPostBytes};
}

std::string S3Bucket::region() {
  const std::scoped_lock lock(region_mutex_);
  return region_;
}

std::string S3Bucket::url_of(const std::string& path) {
  const auto& bucket = root_.container;
  const auto key = url_encode(path, "/");

  // Amazon prefers the bucket in the host name, but its certificate does not cover one with a dot.
  const bool is_amazon = endpoint_.empty();
  if (is_amazon && !contains(bucket, ".")) {
    return fmt::format("https://{}.{}/{}", bucket, aws_host("s3", region()), key);
  }

  const auto endpoint = is_amazon ? "https://" + aws_host("s3", region()) : endpoint_;
  auto url = endpoint + "/" + bucket;
  if (!key.empty()) url += "/" + key;
  return url;
}

}  // namespace train
