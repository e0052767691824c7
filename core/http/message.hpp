#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/document/value.hpp"

namespace train {

class ByteStream;

// How to reach a server. Certificates and keys are PEM text, so that none has to be on disk.
struct Connection {
  // Replaces the system's root certificates.
  std::string ca;
  std::string certificate;
  std::string key;
  // The name to verify in place of the URL's host.
  std::string server_name;
  // Skips the check of the server's certificate.
  bool insecure = false;
  // Empty: the proxy variables decide.
  std::string proxy;
  // For an address that no proxy can reach.
  bool direct = false;
};

// One field of a multipart/form-data body (RFC 7578).
struct FormPart {
  std::string name;
  // Empty for a field that is not a file.
  std::string file_name;
  std::string content_type;
  std::string content;
};

struct Request {
  std::string method = "GET";
  std::string url;
  // By lower-case name.
  StringMap headers;
  // Must outlive the request.
  std::string_view body;
  Connection connection;
  // False if doing it twice could have twice the effect. It is then retried only when it surely did nothing.
  bool repeatable = true;
  // Receives a successful reply's body piece by piece. Once it has been called, the request is not retried.
  std::function<void(std::string_view)> on_body = nullptr;
  // If there are any parts, they are sent in place of `body`. The transport sets the Content-Type header.
  std::vector<FormPart> form;
  // Set for a GET that asks to switch protocols. It receives the connection if the reply is 101.
  std::function<void(std::unique_ptr<ByteStream>)> on_upgrade = nullptr;
};

struct Response {
  int status = 0;
  // By lower-case name; repeated headers are joined by newlines.
  StringMap headers;
  std::string body;

  [[nodiscard]] bool ok() const { return status >= 200 && status < 300; }
  // Whether trying again later may help.
  [[nodiscard]] bool transient() const;
  // Null for a body that is not JSON.
  [[nodiscard]] Value json() const;
};

// No complete reply arrived.
class ConnectionError : public Error {
 public:
  enum class Stage {
    // The server cannot have seen the request.
    before_sending,
    // The server may have acted on it.
    after_sending,
    // A retry would fail in the same way, as with an untrusted certificate.
    permanent,
  };

  ConnectionError(Stage stage, const std::string& message, std::string hint = {})
      : Error(ErrorKind::unavailable, message, std::move(hint)), stage_(stage) {}
  [[nodiscard]] Stage stage() const { return stage_; }

 private:
  Stage stage_;
};

// The error for a failed reply: "<action>: <reason> (HTTP 403)".
// `reason` is the service's own message; without one, the start of the body is shown.
Error reply_error(const Response& response, std::string_view action, std::string reason = {}, std::string hint = {});

}  // namespace train
