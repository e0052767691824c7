#include "core/http/transfer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/base/units.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"

namespace train {
namespace {

using Stage = ConnectionError::Stage;

constexpr std::int64_t kMaxReplyBytes = 32 * kMiB;

CURL* new_handle() {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* handle = kStarted == CURLE_OK ? curl_easy_init() : nullptr;
  if (!handle) throw Error(ErrorKind::io, "cannot start libcurl");
  return handle;
}

// The binary may run on another distribution than the one that libcurl was built for.
std::string system_ca_file() {
  auto chosen = environment_or("SSL_CERT_FILE", environment_or("CURL_CA_BUNDLE"));
  if (!chosen.empty()) return chosen;

  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (is_file(path)) return path;
  }
  return {};
}

void set_pem(CURL* handle, CURLoption option, std::string& pem) {
  if (pem.empty()) return;
  curl_blob blob{.data = pem.data(), .len = pem.size(), .flags = CURL_BLOB_COPY};
  curl_easy_setopt(handle, option, &blob);
}

int abort_if_interrupted(void*, curl_off_t, curl_off_t, curl_off_t, curl_off_t) { return interrupted() ? 1 : 0; }

// From a line such as "HTTP/1.1 200 OK".
int status_in(std::string_view status_line) {
  constexpr std::size_t kDigits = 3;
  const auto code = status_line.substr(status_line.find(' ') + 1, kDigits);
  return static_cast<int>(to_integer(code).value_or(0));
}

}  // namespace

Transfer::Transfer() : handle_(new_handle(), curl_easy_cleanup) {}

template <void (Transfer::*Receive)(std::string_view)>
std::size_t Transfer::callback(char* data, std::size_t size, std::size_t count, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  try {
    (transfer.*Receive)({data, size * count});
    return size * count;
  } catch (...) {
    transfer.callback_error_ = std::current_exception();
    return 0;  // tells libcurl to stop
  }
}

void Transfer::prepare(const Request& request, Mode mode) {
  request_ = request;
  response_ = {};
  header_bytes_ = 0;
  callback_error_ = nullptr;
  curl_message_[0] = '\0';

  CURL* curl = handle();
  curl_easy_reset(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, curl_message_.data());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "train");
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  // libcurl silently resends a request when a kept connection turns out to be dead.
  curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, request.repeatable ? 0L : 1L);
  if (mode == Mode::single_request) {
    // Large buffers speed up copying. Streams keep small ones, because there may be thousands of them.
    constexpr long kBufferBytes = 256 * kKiB;
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, kBufferBytes);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, kBufferBytes);
  }
  if (mode == Mode::connection_only) {
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPPROXYTUNNEL, 1L);
  }

  set_timeouts();
  set_callbacks();
  set_connection();
  set_method_and_body();
  set_headers();
}

void Transfer::set_timeouts() {
  constexpr long kConnectSeconds = 15;
  constexpr long kIdleSecondsBeforeProbe = 30;
  constexpr long kSecondsBetweenProbes = 10;

  CURL* curl = handle();
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPIDLE, kIdleSecondsBeforeProbe);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPINTVL, kSecondsBetweenProbes);
#if LIBCURL_VERSION_NUM >= 0x075700
  // Otherwise a request that is given up still waits for a name server that does not answer.
  curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
#endif
}

void Transfer::set_stall_timeout(Seconds timeout) {
  constexpr long kStalledBytesPerSecond = 100;
  curl_easy_setopt(handle(), CURLOPT_LOW_SPEED_LIMIT, kStalledBytesPerSecond);
  curl_easy_setopt(handle(), CURLOPT_LOW_SPEED_TIME, static_cast<long>(timeout.count()));
}

void Transfer::set_callbacks() {
  CURL* curl = handle();
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_interrupted);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &callback<&Transfer::receive_header>);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &callback<&Transfer::receive_body>);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
}

void Transfer::set_connection() {
  CURL* curl = handle();
  const auto& connection = request_.connection;
  const auto url = parse_url(request_.url);
  curl_easy_setopt(curl, CURLOPT_URL, request_.url.c_str());

  const bool ignores_proxy_variables = !connection.proxy.empty() || connection.direct || url.is_loopback();
  if (ignores_proxy_variables) {
    curl_easy_setopt(curl, CURLOPT_PROXY, connection.proxy.c_str());  // "" means no proxy
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
  }

  if (url.scheme != "https") return;
  if (!connection.server_name.empty()) set_server_name(url);
  set_tls();
}

// libcurl verifies the host of the URL. So the URL gets the name to verify, and is routed to the real address.
void Transfer::set_server_name(Url url) {
  request_.headers["host"] = url.authority();

  // HOST:PORT:TO-HOST:TO-PORT, where an empty HOST and PORT match any.
  auto route = "::" + url.authority();
  if (url.port.empty()) route += ":443";
  connect_to_.reset(curl_slist_append(nullptr, route.c_str()));
  curl_easy_setopt(handle(), CURLOPT_CONNECT_TO, connect_to_.get());

  url.host = request_.connection.server_name;
  auto renamed_url = url.origin() + url.path;
  if (!url.query.empty()) renamed_url += "?" + url.query;
  curl_easy_setopt(handle(), CURLOPT_URL, renamed_url.c_str());
}

void Transfer::set_tls() {
  CURL* curl = handle();
  auto& connection = request_.connection;
  curl_easy_setopt(curl, CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, connection.insecure ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, connection.insecure ? 0L : 2L);

  const auto system_roots = system_ca_file();
  if (!system_roots.empty()) curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, system_roots.c_str());
  const bool ignores_system_roots = !connection.ca.empty() || connection.insecure;
  if (ignores_system_roots) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  } else if (!system_roots.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, system_roots.c_str());
  }

  set_pem(curl, CURLOPT_CAINFO_BLOB, connection.ca);
  set_pem(curl, CURLOPT_SSLCERT_BLOB, connection.certificate);
  set_pem(curl, CURLOPT_SSLKEY_BLOB, connection.key);
}

void Transfer::set_method_and_body() {
  CURL* curl = handle();
  const auto& method = request_.method;
  const auto body = request_.body;
  if (method == "GET") return;
  if (method == "HEAD") {
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
    return;
  }

  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method.c_str());
  if (!request_.form.empty()) {
    set_form();
  } else if (method != "DELETE" || !body.empty()) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    // Given a null pointer, libcurl would read the body from standard input.
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());
  }
}

void Transfer::set_form() {
  form_.reset(curl_mime_init(handle()));
  for (const auto& field : request_.form) {
    curl_mimepart* part = curl_mime_addpart(form_.get());
    curl_mime_name(part, field.name.c_str());
    if (!field.file_name.empty()) curl_mime_filename(part, field.file_name.c_str());
    if (!field.content_type.empty()) curl_mime_type(part, field.content_type.c_str());
    curl_mime_data(part, field.content.data(), field.content.size());
  }
  curl_easy_setopt(handle(), CURLOPT_MIMEPOST, form_.get());
}

void Transfer::set_headers() {
  // An empty value keeps libcurl from adding a header of its own, which a signature would not cover.
  request_.headers.try_emplace("expect", "");
  if (request_.form.empty()) request_.headers.try_emplace("content-type", "");

  headers_.reset();
  for (const auto& [name, value] : request_.headers) {
    // Only these headers may repeat; a line break in any other would forge a header.
    const bool may_repeat = name.starts_with("impersonate-");
    if (may_repeat) {
      for (const auto& line : split(value, "\n")) add_header(name, line);
    } else {
      add_header(name, value);
    }
  }
  curl_easy_setopt(handle(), CURLOPT_HTTPHEADER, headers_.get());
}

void Transfer::add_header(const std::string& name, const std::string& value) {
  if (has_control(name) || has_control(value)) {
    throw usage_error("the value for the HTTP header " + name + " holds a control character");
  }
  const auto line = value.empty() ? name + ":" : name + ": " + value;
  curl_slist* earlier = headers_.release();
  headers_.reset(curl_slist_append(earlier, line.c_str()));
}

std::string Transfer::request_head() const {
  const auto url = parse_url(request_.url);
  auto head = fmt::format("{} {}?{} HTTP/1.1\r\nuser-agent: train\r\n", request_.method, url.path, url.query);
  if (!request_.headers.contains("host")) head += fmt::format("host: {}\r\n", url.authority());
  for (const curl_slist* header = headers_.get(); header; header = header->next) {
    const std::string_view line = header->data;
    const bool has_value = contains(line, ": ");
    if (has_value) head += fmt::format("{}\r\n", line);
  }
  return head + "\r\n";
}

Response Transfer::parse_reply_head(const std::string& head) {
  for (const auto& line : split(head, "\r\n")) receive_header(line);
  return std::move(response_);
}

void Transfer::receive_header(std::string_view line) {
  header_bytes_ += line.size();
  if (header_bytes_ > kMiB) {
    throw ConnectionError(Stage::permanent, "the reply's headers are larger than the limit of 1 MiB");
  }

  // A status line starts the reply afresh, since an interim reply such as "100 Continue" may have come first.
  if (line.starts_with("HTTP/")) {
    response_ = {.status = status_in(line)};
    return;
  }

  const auto header = split_once(line, ":");
  if (!header) return;
  const auto name = lower(header->first);
  auto& value = response_.headers[name];
  if (!value.empty()) value += "\n";
  value += trim(header->second);

  const bool keeps_body = !request_.on_body && request_.method != "HEAD";
  if (name == "content-length" && keeps_body) {
    response_.body.reserve(std::clamp<std::int64_t>(to_integer(value).value_or(0), 0, kMaxReplyBytes));
  }
}

void Transfer::receive_body(std::string_view bytes) {
  if (request_.on_body && response_.ok()) {
    request_.on_body(bytes);
    return;
  }

  response_.body.append(bytes);
  if (std::ssize(response_.body) > kMaxReplyBytes) {
    throw ConnectionError(Stage::permanent, fmt::format("the reply from {} is larger than the limit of {}",
                                                        parse_url(request_.url).origin(), format_size(kMaxReplyBytes)));
  }
}

Response Transfer::run() {
  if (const auto left = time_left()) {
    // A little late, so that the failure is sure to be put down to the time limit.
    constexpr Milliseconds kMargin{20};
    curl_easy_setopt(handle(), CURLOPT_TIMEOUT_MS, static_cast<long>((*left + kMargin).count()));
  }
  return finish(curl_easy_perform(handle()));
}

Response Transfer::finish(CURLcode result) {
  has_stalled_ = result == CURLE_OPERATION_TIMEDOUT;
  if (callback_error_) std::rethrow_exception(callback_error_);
  if (result == CURLE_OK) return std::move(response_);
  throw_if_out_of_time(parse_url(request_.url).origin());
  throw_if_interrupted();
  throw_failure(result);
}

void Transfer::throw_failure(CURLcode result) const {
  const std::string cause = curl_message_[0] == '\0' ? curl_easy_strerror(result) : curl_message_.data();
  const auto message = fmt::format("cannot reach {}: {}", parse_url(request_.url).origin(), cause);
  if (result == CURLE_SSL_CERTPROBLEM || result == CURLE_SSL_CACERT_BADFILE) {
    throw usage_error(message, "check the certificates and the key that are configured for it");
  }
  if (result == CURLE_PEER_FAILED_VERIFICATION) {
    throw ConnectionError(Stage::permanent, message,
                          "the server's certificate is not from a CA that is trusted for it");
  }

  long bytes_sent = 0;
  curl_easy_getinfo(handle(), CURLINFO_REQUEST_SIZE, &bytes_sent);
  const bool never_connected =
      result == CURLE_COULDNT_CONNECT || result == CURLE_COULDNT_RESOLVE_HOST || result == CURLE_COULDNT_RESOLVE_PROXY;
  const auto stage = never_connected || bytes_sent == 0 ? Stage::before_sending : Stage::after_sending;
  throw ConnectionError(stage, message, "check the address, the network and any proxy");
}

}  // namespace train
