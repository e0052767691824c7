#pragma once

#include <mutex>
#include <string>

#include "core/auth/aws_login.hpp"
#include "core/document/value.hpp"
#include "core/storage/store_request.hpp"
#include "core/storage/uri.hpp"
#include "core/storage/v4_grants.hpp"

namespace train {

// Requests to one bucket of S3 or a compatible service. With no keys, they are anonymous.
// Safe to share between threads.
class S3Bucket : public Authorizer, public Grantor {
 public:
  // `http` and `login` must outlive this.
  S3Bucket(HttpClient& http, AwsLogin& login, Uri root);

  void authorize(Request& request) override;

  // Tries again if the bucket is in another region, or if temporary keys have expired.
  Response send(const StoreRequest& request);
  std::string presigned_url(const std::string& path);
  [[nodiscard]] const Uri& root() const { return root_; }

  // A grant is signed for the bucket's region, which is sure only after a request.
  void check_can_grant_writing() override;
  WriteGrant grant_writing(const std::string& folder, const std::string& subfolder) override;
  ReadGrant grant_reading(const std::string& folder, const Strings& names) override;

 private:
  SignedBucket signed_with(const AwsKeys& keys);
  // Changes the region or the keys if the failure calls for that. Returns whether it did.
  bool recover_from(const Response& response, const Value& error);
  Value explain_failed_head(const StoreRequest& request, const Response& refusal);
  Error error_for(const StoreRequest& request, const Response& response, const Value& error);
  std::string region();
  std::string url_of(const std::string& path);

  HttpClient& http_;
  AwsLogin& login_;
  Uri root_;
  // Empty for Amazon's own.
  std::string endpoint_;
  Connection connection_;
  std::mutex region_mutex_;
  std::string region_;
};

}  // namespace train
