#include "core/auth/signature_v4.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "core/http/url.hpp"

namespace train {
namespace {

// Content-MD5 protects the body at a fraction of the cost, and is itself signed.
constexpr const char* kUnsignedPayload = "UNSIGNED-PAYLOAD";
// The longest that either service allows.
constexpr Seconds kSignatureLifetime = std::chrono::days(7);

std::string date_of(Time time) { return format_time(time, "%Y%m%d"); }

std::string timestamp_of(Time time) { return format_time(time, "%Y%m%dT%H%M%SZ"); }

std::string credential_scope(const Signer& signer, Time time) { return date_of(time) + "/" + signer.scope; }

std::string credential_of(const Signer& signer, Time time) {
  return signer.identity + "/" + credential_scope(signer, time);
}

std::string signed_header_names(const StringMap& headers) {
  Strings names;
  for (const auto& [name, value] : headers) names.push_back(name);
  return join(names, ";");
}

std::string canonical_request(const std::string& method, const Url& url, const StringMap& headers) {
  // Encoding the query again sorts it, and gives each name its "=".
  const auto canonical_query = encode_query(decode_query(url.query));
  std::string canonical_headers;
  for (const auto& [name, value] : headers) canonical_headers += fmt::format("{}:{}\n", name, value);
  return join({method, url.path, canonical_query, canonical_headers, signed_header_names(headers), kUnsignedPayload},
              "\n");
}

std::string signature_of(const std::string& canonical, const Signer& signer, Time time) {
  const auto string_to_sign =
      join({signer.algorithm, timestamp_of(time), credential_scope(signer, time), sha256_hex(canonical)}, "\n");
  return to_hex(signer.sign(date_of(time), string_to_sign));
}

// Google's own clients write a policy in ASCII.
std::string with_unicode_escapes(std::string_view json) {
  constexpr char32_t kLastAscii = 0x7f;
  std::string escaped;
  while (!json.empty()) {
    const auto character = take_character(json);
    const auto code_point = character.code_point.value_or(0);
    if (code_point <= kLastAscii) {
      escaped += character.bytes;
    } else {
      for (const auto unit : utf16_units(code_point)) escaped += fmt::format("\\u{:04x}", unit);
    }
  }
  return escaped;
}

}  // namespace

Signer s3_signer(const AwsKeys& keys, const std::string& region) {
  const auto sign = [secret = keys.secret, region](const std::string& date, const std::string& string_to_sign) {
    const auto date_key = hmac_sha256("AWS4" + secret, date);
    const auto region_key = hmac_sha256(date_key, region);
    const auto service_key = hmac_sha256(region_key, "s3");
    const auto signing_key = hmac_sha256(service_key, "aws4_request");
    return hmac_sha256(signing_key, string_to_sign);
  };
  return {.vendor = "Amz",
          .algorithm = "AWS4-HMAC-SHA256",
          .identity = keys.id,
          .scope = region + "/s3/aws4_request",
          .sign = sign};
}

Signer gcs_signer(const std::string& email, const std::string& private_key) {
  const auto sign = [private_key](const std::string&, const std::string& string_to_sign) {
    return sign_rs256(private_key, string_to_sign);
  };
  return {.vendor = "Goog",
          .algorithm = "GOOG4-RSA-SHA256",
          .identity = email,
          .scope = "auto/storage/goog4_request",
          .sign = sign};
}

void sign_s3_request(Request& request, const AwsKeys& keys, const std::string& region, Time time) {
  const auto url = parse_url(request.url);
  auto& headers = request.headers;
  headers.insert(
      {{"host", url.authority()}, {"x-amz-content-sha256", kUnsignedPayload}, {"x-amz-date", timestamp_of(time)}});
  if (!keys.session.empty()) headers["x-amz-security-token"] = keys.session;

  const auto signer = s3_signer(keys, region);
  const auto header_names = signed_header_names(headers);
  const auto signature = signature_of(canonical_request(request.method, url, headers), signer, time);
  headers["authorization"] = fmt::format("{} Credential={}, SignedHeaders={}, Signature={}", signer.algorithm,
                                         credential_of(signer, time), header_names, signature);
}

std::string presign_url(const std::string& url, StringMap query, const Signer& signer, Time time) {
  const auto unsigned_url = url + "?" + presigned_query(std::move(query), signer, time);
  return with_query(unsigned_url, {{signature_parameter(signer), signature_of_url(unsigned_url, signer, time)}});
}

std::string presigned_query(StringMap parameters, const Signer& signer, Time time) {
  const auto prefix = "X-" + signer.vendor + "-";
  parameters.insert({{prefix + "Algorithm", signer.algorithm},
                     {prefix + "Credential", credential_of(signer, time)},
                     {prefix + "Date", timestamp_of(time)},
                     {prefix + "Expires", std::to_string(kSignatureLifetime.count())},
                     {prefix + "SignedHeaders", "host"}});
  return encode_query(parameters);
}

std::string signature_parameter(const Signer& signer) { return "X-" + signer.vendor + "-Signature"; }

std::string signature_of_url(const std::string& url, const Signer& signer, Time time) {
  const auto parts = parse_url(url);
  return signature_of(canonical_request("GET", parts, {{"host", parts.authority()}}), signer, time);
}

StringMap sign_post_policy(const PostPolicy& policy, const Signer& signer, Time time) {
  const auto prefix = "x-" + lower(signer.vendor) + "-";
  auto fields = policy.fields;
  fields.insert({{prefix + "algorithm", signer.algorithm},
                 {prefix + "credential", credential_of(signer, time)},
                 {prefix + "date", timestamp_of(time)}});

  Value conditions;
  conditions.push(Map{{"bucket", policy.bucket}});
  conditions.push(Strings{"starts-with", "$key", policy.key_prefix});
  for (const auto& [name, value] : fields) conditions.push(Map{{name, value}});
  const Value document = Map{{"expiration", format_time(time + kSignatureLifetime)}, {"conditions", conditions}};

  const auto encoded = to_base64(with_unicode_escapes(to_json(document)));
  fields["policy"] = encoded;
  fields[prefix + "signature"] = to_hex(signer.sign(date_of(time), encoded));
  return fields;
}

}  // namespace train
