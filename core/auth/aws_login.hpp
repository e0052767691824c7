#pragma once

#include "core/auth/login.hpp"

namespace train {

struct AwsKeys {
  std::string id;
  std::string secret;
  std::string session;
  Time expiry = Time::max();
};

// Keys from the variables, a web identity, a profile or the metadata service. Safe to share between threads.
class AwsLogin {
 public:
  AwsLogin(HttpClient& http, const LoginOptions& options);

  // Empty if there are none.
  AwsKeys keys();
  // False if the keys do not expire, so that new ones would be the same.
  bool renew();
  [[nodiscard]] std::string region() const;
  // The address of a service such as "s3", or "" for Amazon's own.
  [[nodiscard]] std::string endpoint(const std::string& service) const;

 private:
  AwsKeys fetch();
  AwsKeys assume_role();
  AwsKeys from_metadata();

  HttpClient& http_;
  bool instance_metadata_;
  StringMap profile_;
  std::mutex mutex_;
  std::optional<AwsKeys> keys_;
};

}  // namespace train
