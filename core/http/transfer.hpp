#pragma once

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>

#include "core/http/message.hpp"

namespace train {

// One libcurl handle. Only core/http includes this.
class Transfer {
 public:
  Transfer();
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  // `quiet_ok` is for a stream that may stay silent for hours.
  void prepare(const Request& request, bool quiet_ok = false);
  Response run();
  // The reply, once libcurl has ended the transfer with `result`.
  Response finish(CURLcode result);
  [[nodiscard]] CURL* handle() const { return handle_.get(); }

 private:
  using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  void set_connection();
  void set_method_and_headers();
  void set_form();
  void take_header(std::string_view line);
  void take_body(std::string_view bytes);
  template <void (Transfer::*Take)(std::string_view)>
  static std::size_t callback(char* data, std::size_t size, std::size_t count, void* self);

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_;
  CurlList headers_{nullptr, curl_slist_free_all};
  CurlList connect_to_{nullptr, curl_slist_free_all};
  std::unique_ptr<curl_mime, decltype(&curl_mime_free)> form_{nullptr, curl_mime_free};
  Request request_;
  Response response_;
  std::size_t header_bytes_ = 0;
  std::exception_ptr failure_;
  std::array<char, CURL_ERROR_SIZE> message_{};
};

}  // namespace train
