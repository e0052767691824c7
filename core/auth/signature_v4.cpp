#include "core/auth/signature_v4.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/http/url.hpp"

namespace train {
namespace {

constexpr const char* kStamp = "%Y%m%dT%H%M%SZ";
// Content-MD5 protects the body at a fraction of the cost, and is itself signed.
constexpr const char* kUnsignedBody = "UNSIGNED-PAYLOAD";

std::string scope_of(const Signer& signer, Time time) { return format_time(time, "%Y%m%d") + "/" + signer.scope; }

std::string names_of(const StringMap& headers) {
  Strings names;
  for (const auto& [name, value] : headers) names.push_back(name);
  return join(names, ";");
}

std::string signature(const std::string& method, const Url& url, const StringMap& headers, const Signer& signer,
                      Time time) {
  std::string lines;
  for (const auto& [name, value] : headers) lines += fmt::format("{}:{}\n", name, value);
  const auto canonical =
      join({method, url.path, encode_query(decode_query(url.query)), lines, names_of(headers), kUnsignedBody}, "\n");
  return to_hex(signer.sign(
      format_time(time, "%Y%m%d"),
      join({signer.algorithm, format_time(time, kStamp), scope_of(signer, time), sha256_hex(canonical)}, "\n")));
}

}  // namespace

Signer s3_signer(const AwsKeys& keys, const std::string& region) {
  return {"Amz", "AWS4-HMAC-SHA256", keys.id, region + "/s3/aws4_request",
          [secret = keys.secret, region](const std::string& date, const std::string& text) {
            auto key = "AWS4" + secret;
            for (const auto& step : Strings{date, region, "s3", "aws4_request", text}) key = hmac_sha256(key, step);
            return key;
          }};
}

void sign_s3_request(Request& request, const AwsKeys& keys, const std::string& region, Time time) {
  const auto url = parse_url(request.url);
  const auto signer = s3_signer(keys, region);
  auto& headers = request.headers;
  headers.insert(
      {{"host", url.authority()}, {"x-amz-content-sha256", kUnsignedBody}, {"x-amz-date", format_time(time, kStamp)}});
  if (!keys.session.empty()) headers["x-amz-security-token"] = keys.session;
  auto proof =
      fmt::format("{} Credential={}/{}, SignedHeaders={}, Signature={}", signer.algorithm, keys.id,
                  scope_of(signer, time), names_of(headers), signature(request.method, url, headers, signer, time));
  headers["authorization"] = std::move(proof);
}

std::string signed_link(const std::string& url, StringMap query, const Signer& signer, Time time) {
  const auto prefix = "X-" + signer.vendor + "-";
  query.insert({{prefix + "Algorithm", signer.algorithm},
                {prefix + "Credential", signer.identity + "/" + scope_of(signer, time)},
                {prefix + "Date", format_time(time, kStamp)},
                {prefix + "Expires", "604800"},
                {prefix + "SignedHeaders", "host"}});
  const auto link = with_query(url, query);
  const auto parts = parse_url(link);
  return fmt::format("{}&{}Signature={}", link, prefix,
                     signature("GET", parts, {{"host", parts.authority()}}, signer, time));
}

}  // namespace train
