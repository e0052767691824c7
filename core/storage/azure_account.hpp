#pragma once

#include "core/auth/azure_login.hpp"
#include "core/storage/store.hpp"

namespace train {

// Requests to one blob container or file share, with a key, a shared access signature or a token.
class AzureAccount : public Authorizer {
 public:
  // `endpoint` takes the place of the account's own address, and of any from the environment.
  AzureAccount(HttpClient& http, const LoginOptions& options, Uri root, std::string endpoint = {});

  void authorize(Request& request) override;
  bool renew() override;

  // Also returns a failure whose status is among `allowed`.
  Response send(const char* method, const std::string& path, const StringMap& query, const StringMap& headers = {},
                std::string_view body = {}, const std::vector<int>& allowed = {});
  // What Blob and Files do alike.
  std::optional<Entry> stat(const std::string& path);
  std::string read(const std::string& path, std::uint64_t offset, std::size_t size, const StringMap& conditions);
  void list_pages(const std::string& path, StringMap query, const std::function<void(const Value& page)>& visit);
  std::string signed_url(const std::string& path);

  // With the shared access signature, if that is the login.
  [[nodiscard]] std::string url_of(const std::string& path) const;
  // From the environment or from `az`. Throws if neither has it.
  std::string key();

 private:
  void read_environment();

  HttpClient& http_;
  Uri root_;
  std::string endpoint_;
  std::string key_;
  std::string signature_;
  std::optional<AzureLogin> login_;
};

// What the Authorization header of Shared Key signs.
std::string shared_key_text(const Request& request, const std::string& account);

}  // namespace train
