#pragma once

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/units.hpp"
#include "core/http/message.hpp"
#include "core/http/url.hpp"

namespace train {

// One libcurl handle, which serves one request at a time. Only core/http includes this.
class Transfer {
 public:
  enum class Mode { single_request, stream, connection_only };

  Transfer();
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  void prepare(const Request& request, Mode mode);
  // Makes the prepared request fail once it has stalled for this long. Otherwise it may stay silent for hours.
  void set_stall_timeout(Seconds timeout);
  // Sends the prepared request, and waits for the whole reply.
  Response run();
  // The reply, once libcurl has ended the transfer with `result`. Throws if there is none.
  Response finish(CURLcode result);
  // With Mode::connection_only, `run` only connects. The caller then sends this, and reads the reply's head.
  [[nodiscard]] std::string request_head() const;
  Response parse_reply_head(const std::string& head);
  // Whether the last request failed because the server was silent.
  [[nodiscard]] bool has_stalled() const { return has_stalled_; }
  [[nodiscard]] CURL* handle() const { return handle_.get(); }

 private:
  using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  void set_timeouts();
  void set_callbacks();
  void set_connection();
  void set_server_name(Url url);
  void set_tls();
  void set_method_and_body();
  void set_form();
  void set_headers();
  void add_header(const std::string& name, const std::string& value);

  void receive_header(std::string_view line);
  void receive_body(std::string_view bytes);
  // Calls `Receive` for libcurl, which an exception must not pass through.
  template <void (Transfer::*Receive)(std::string_view)>
  static std::size_t callback(char* data, std::size_t size, std::size_t count, void* self);

  [[noreturn]] void throw_failure(CURLcode result) const;

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_;
  // libcurl does not copy these three, so they live as long as the request.
  CurlList headers_{nullptr, curl_slist_free_all};
  CurlList connect_to_{nullptr, curl_slist_free_all};
  std::unique_ptr<curl_mime, decltype(&curl_mime_free)> form_{nullptr, curl_mime_free};

  Request request_;
  Response response_;
  std::size_t header_bytes_ = 0;
  bool has_stalled_ = false;
  std::exception_ptr callback_error_;
  std::array<char, CURL_ERROR_SIZE> curl_message_{};
};

}  // namespace train
