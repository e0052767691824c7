#pragma once

#include <string>

#include "core/auth/signature_v4.hpp"
#include "core/storage/grantor.hpp"

// The grants of S3 and Cloud Storage, which both use Signature Version 4.
namespace train {

struct SignedBucket {
  std::string name;
  // With or without a final slash.
  std::string url;
  Signer signer;
  // Of temporary keys.
  std::string session_token;
  std::int64_t max_post_bytes = 0;
};

// See Grantor. Each lasts for kGrantLifetime after `time`.
WriteGrant grant_v4_writing(const SignedBucket& bucket, const std::string& folder, const std::string& subfolder,
                            Time time);
ReadGrant grant_v4_reading(const SignedBucket& bucket, const std::string& folder, const Strings& names, Time time);
// For a bucket that anyone may read.
ReadGrant grant_public_reading(const std::string& bucket_url, const std::string& folder, Time time);

}  // namespace train
