#pragma once

#include "core/auth/aws_login.hpp"

namespace train {

// Signature Version 4 for S3. The path of `request` must be encoded as url_encode does it.
void sign_s3_request(Request& request, const AwsKeys& keys, const std::string& region, Time time);

// A link that anyone may GET for a week. Google's differ only in names, and in who signs.
struct Signer {
  // "Amz" or "Goog".
  std::string vendor;
  std::string algorithm;
  std::string identity;
  // What follows the date in the scope.
  std::string scope;
  std::function<std::string(const std::string& date, const std::string& text)> sign;
};
std::string signed_link(const std::string& url, StringMap query, const Signer& signer, Time time);
Signer s3_signer(const AwsKeys& keys, const std::string& region);

}  // namespace train
