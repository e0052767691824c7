#pragma once

#include <map>

#include "core/auth/aws_login.hpp"
#include "core/auth/google_login.hpp"
#include "core/storage/store.hpp"

namespace train {

class AzureAccount;

// Opens stores, with the credentials that each cloud's own tools would use. Opening sends no request.
class Stores {
 public:
  Stores(HttpClient& http, LoginOptions options) : http_(http), options_(std::move(options)) {}

  // Throws for storage that only a cluster can reach.
  Store& open(const Uri& uri);
  // Throws if this machine has none.
  std::string azure_key(const Uri& uri);
  AwsLogin& aws();
  GoogleLogin& google();

  [[nodiscard]] HttpClient& http() const { return http_; }
  [[nodiscard]] const LoginOptions& login_options() const { return options_; }

 private:
  std::shared_ptr<AzureAccount> azure(const Uri& uri);

  HttpClient& http_;
  LoginOptions options_;
  std::optional<AwsLogin> aws_;
  std::optional<GoogleLogin> google_;
  std::map<std::string, std::unique_ptr<Store>> open_;
};

std::unique_ptr<Store> make_folder_store(Reporter& reporter);
std::unique_ptr<Store> make_s3_store(HttpClient& http, AwsLogin& login, const Uri& root);
std::unique_ptr<Store> make_gcs_store(HttpClient& http, GoogleLogin& login, const Uri& root);
std::unique_ptr<Store> make_blob_store(std::shared_ptr<AzureAccount> account);
std::unique_ptr<Store> make_share_store(std::shared_ptr<AzureAccount> account);

}  // namespace train
