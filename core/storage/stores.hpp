#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "core/auth/aws_login.hpp"
#include "core/auth/google_login.hpp"
#include "core/auth/logins.hpp"
#include "core/base/reporter.hpp"
#include "core/storage/store.hpp"

namespace train {

class AzureAccount;

// Opens stores, with the credentials that each cloud's own tools would use. Opening sends no request.
class Stores {
 public:
  // All three must outlive this.
  Stores(HttpClient& http, Logins& logins, Reporter& reporter) : http_(http), logins_(logins), reporter_(reporter) {}

  // The store that holds `uri`, which lives as long as this. Throws for storage that only a cluster can reach.
  Store& open(const Uri& uri);
  // The key of the Azure storage account that holds `uri`. Throws if this machine has none.
  std::string azure_key(const Uri& uri);
  // The blob container that a service hands out as a URL with a shared access signature, on any host.
  std::unique_ptr<Store> open_signed_container(const std::string& presigned_url);
  // Has `open` ask `opener` for a volume that only a cluster can reach. It may return null.
  using VolumeOpener = std::function<std::unique_ptr<Store>(const Uri& root)>;
  void set_volume_opener(VolumeOpener opener) { volume_opener_ = std::move(opener); }
  // Closes those volumes, and forgets their opener.
  void close_volumes();
  // For warnings about what is in the stores.
  [[nodiscard]] Reporter& reporter() const { return reporter_; }

 private:
  std::unique_ptr<Store> make_store(const Uri& uri);
  std::unique_ptr<AzureAccount> make_azure_account(const Uri& uri);

  HttpClient& http_;
  Logins& logins_;
  Reporter& reporter_;
  VolumeOpener volume_opener_;
  std::map<std::string, std::unique_ptr<Store>> open_stores_;
};

// Each is defined in the file of its name, such as s3_store.cpp.
std::unique_ptr<Store> make_folder_store(Reporter& reporter);
std::unique_ptr<Store> make_s3_store(HttpClient& http, AwsLogin& login, const Uri& root);
std::unique_ptr<Store> make_gcs_store(HttpClient& http, GoogleLogin& login, const Uri& root);
std::unique_ptr<Store> make_blob_store(std::unique_ptr<AzureAccount> account);
std::unique_ptr<Store> make_share_store(std::unique_ptr<AzureAccount> account);

}  // namespace train
