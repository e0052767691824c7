#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/auth/azure_login.hpp"
#include "core/storage/azure_credentials.hpp"
#include "core/storage/azure_listing.hpp"
#include "core/storage/store.hpp"
#include "core/storage/store_request.hpp"

namespace train {

// Whether the reply to a HEAD request shows a blob that stands for a folder.
bool is_azure_folder_marker(const Response& response);

// Requests to one blob container or file share, with the first of: a shared access signature, a key, a token.
// With none of them, requests are anonymous.
class AzureAccount : public Authorizer {
 public:
  // `endpoint` replaces the account's own address, and any from the environment. `http` must outlive this.
  AzureAccount(HttpClient& http, const LoginOptions& options, Uri root, std::string endpoint = {});

  void authorize(Request& request) override;
  bool renew() override;

  Response send(const StoreRequest& request);
  // A request to the account itself, with a body of XML. Returns the reply whatever its status.
  Response post_to_service(const StringMap& query, std::string_view body);

  // What Blob Storage and Azure Files do alike; see Store.
  std::optional<Entry> stat(const std::string& path);
  std::string read(const std::string& path, const std::string& version, std::uint64_t offset, std::size_t size,
                   StringMap headers = {});
  void list(const std::string& path, StringMap query, const std::function<void(const AzureListItem&)>& visit);
  std::string presigned_url(const std::string& path);

  // With the shared access signature, if there is one.
  [[nodiscard]] std::string url_of(const std::string& path) const;
  // From the environment or from `az`. Throws if neither has it.
  [[nodiscard]] std::string key() const;
  [[nodiscard]] const Uri& root() const { return root_; }
  [[nodiscard]] const AzureCredentials& credentials() const { return credentials_; }
  // Whether requests carry a token.
  [[nodiscard]] bool has_login() const { return login_.has_value(); }
  [[nodiscard]] Time now() const { return http_.clock().now(); }

 private:
  [[nodiscard]] Error error_for(const StoreRequest& request, const Response& response) const;
  [[nodiscard]] std::string access_denied_hint(const StoreRequest& request) const;
  [[nodiscard]] std::string needed_role(const StoreRequest& request) const;

  HttpClient& http_;
  Uri root_;
  AzureCredentials credentials_;
  // Set only if requests carry a token.
  std::optional<AzureLogin> login_;
};

}  // namespace train
