#pragma once

#include <functional>
#include <string>

#include "core/auth/aws_login.hpp"
#include "core/base/time.hpp"
#include "core/http/message.hpp"

// Signature Version 4, which Cloud Storage shares with S3 apart from some names and the kind of key.
// https://docs.aws.amazon.com/AmazonS3/latest/API/sig-v4-header-based-auth.html
// https://docs.aws.amazon.com/AmazonS3/latest/API/sigv4-query-string-auth.html
// https://cloud.google.com/storage/docs/access-control/signing-urls-manually
namespace train {

// Who signs, and how.
struct Signer {
  // As in X-Amz-Date or X-Goog-Date: "Amz" or "Goog".
  std::string vendor;
  std::string algorithm;
  // An access key's ID, or a service account's email address.
  std::string identity;
  // REGION/SERVICE/REQUEST-TYPE, which follows the date in the credential scope.
  std::string scope;
  // Returns the raw signature. `date` is YYYYMMDD.
  std::function<std::string(const std::string& date, const std::string& string_to_sign)> sign;
};

Signer s3_signer(const AwsKeys& keys, const std::string& region);
// `private_key` is the PEM text of a service account's key.
Signer gcs_signer(const std::string& email, const std::string& private_key);

// Adds the Authorization header, and the headers that it requires. The URL's path must be encoded as by url_encode.
void sign_s3_request(Request& request, const AwsKeys& keys, const std::string& region, Time time);
// A URL that anyone may GET for a week after `time`.
std::string presign_url(const std::string& url, StringMap query, const Signer& signer, Time time);
// Its three pieces, for those who sign many: the query that all such URLs share, with `parameters` added; the name of
// the parameter that follows it; and that parameter's value, for a URL that has the shared query.
std::string presigned_query(StringMap parameters, const Signer& signer, Time time);
std::string signature_parameter(const Signer& signer);
std::string signature_of_url(const std::string& url, const Signer& signer, Time time);

// What a form may upload.
// https://docs.aws.amazon.com/AmazonS3/latest/API/sigv4-HTTPPOSTConstructPolicy.html
struct PostPolicy {
  std::string bucket;
  std::string key_prefix;
  // Further fields, which the form must have with exactly these values.
  StringMap fields;
};
// All the fields of such a form but `key` and `file`. They are valid for a week after `time`.
StringMap sign_post_policy(const PostPolicy& policy, const Signer& signer, Time time);

}  // namespace train
