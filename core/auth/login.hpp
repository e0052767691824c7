#pragma once

#include <mutex>

#include "core/base/time.hpp"
#include "core/http/client.hpp"

namespace train {

// What the user says about logins, beside each cloud's own variables and files.
struct LoginOptions {
  // Whether this machine's metadata service may be asked.
  bool instance_metadata = false;
  // As gcloud's flags of these names.
  std::string account;
  std::string access_token_file;
  std::string impersonate;
  std::string configuration;
  std::string billing_project;
};

struct Token {
  std::string text;
  Time expiry = Time::max();
};

// A bearer token that is fetched when first needed, and again before it expires. Safe to share between threads.
class TokenLogin : public Authorizer {
 public:
  void authorize(Request& request) override;
  bool renew() override;
  std::string token();

 protected:
  // Throws, saying how to log in, if there is no source.
  virtual Token fetch() = 0;

 private:
  std::mutex mutex_;
  Token token_;
};

// Sends a request to an OAuth token endpoint. With `form`, it is a POST.
Token request_token(HttpClient& http, Request request, const StringMap& form = {});
// The output of a cloud's own tool, which explains its failure on our stderr.
std::string ask_tool(const Strings& command, const std::string& hint);
// A token or key in a file.
std::string read_secret_file(const std::string& path);

}  // namespace train
