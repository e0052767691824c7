#include "core/auth/logins.hpp"

namespace train {

AwsLogin& Logins::aws() {
  if (!aws_) aws_.emplace(http_, options_);
  return *aws_;
}

GoogleLogin& Logins::google() {
  if (!google_) google_.emplace(http_, options_);
  return *google_;
}

AzureLogin& Logins::azure(const std::string& resource) {
  azure_by_resource_.try_emplace(resource, http_, options_, resource);
  return azure_by_resource_.at(resource);
}

const Strings& credential_variable_names() {
  static const Strings kNames{"AWS_SECRET_ACCESS_KEY",           "AWS_SESSION_TOKEN", "AZURE_CLIENT_SECRET",
                              "AZURE_STORAGE_CONNECTION_STRING", "AZURE_STORAGE_KEY", "AZURE_STORAGE_SAS_TOKEN",
                              "CLOUDSDK_AUTH_ACCESS_TOKEN"};
  return kNames;
}

}  // namespace train
