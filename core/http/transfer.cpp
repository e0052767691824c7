#include "core/http/transfer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/unicode.hpp"
#include "core/base/units.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/signals.hpp"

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
  if (auto chosen = environment_or("SSL_CERT_FILE", environment_or("CURL_CA_BUNDLE")); !chosen.empty()) return chosen;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (is_regular_file(path)) return path;
  }
  return {};
}

void set_blob(CURL* handle, CURLoption option, std::string& pem) {
  curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
  if (!pem.empty()) curl_easy_setopt(handle, option, &blob);
}

int abort_if_interrupted(void*, curl_off_t, curl_off_t, curl_off_t, curl_off_t) { return interrupted() ? 1 : 0; }

}  // namespace

Transfer::Transfer() : handle_(new_handle(), curl_easy_cleanup) {}

template <void (Transfer::*Take)(std::string_view)>
std::size_t Transfer::callback(char* data, std::size_t size, std::size_t count, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  try {
    (transfer.*Take)({data, size * count});
    return size * count;
  } catch (...) {
    transfer.failure_ = std::current_exception();
    return 0;
  }
}

void Transfer::prepare(const Request& request, bool quiet_ok) {
  request_ = request;
  response_ = {};
  header_bytes_ = 0;
  failure_ = nullptr;
  message_[0] = '\0';
  CURL* curl = handle();
  curl_easy_reset(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, message_.data());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "train");
  curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 15L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPIDLE, 30L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPINTVL, 10L);
  if (!quiet_ok) {
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 45L);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 256L * 1024);
    curl_easy_setopt(curl, CURLOPT_UPLOAD_BUFFERSIZE, 256L * 1024);
  }
  // libcurl silently resends a request when a kept connection turns out to be dead.
  curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, request.repeatable ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_interrupted);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &callback<&Transfer::take_header>);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, this);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &callback<&Transfer::take_body>);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
  set_connection();
  set_method_and_headers();
}

void Transfer::set_connection() {
  CURL* curl = handle();
  auto& connection = request_.connection;
  auto url = parse_url(request_.url);
  curl_easy_setopt(curl, CURLOPT_URL, request_.url.c_str());
  if (!connection.proxy.empty() || url.is_loopback() || connection.direct) {
    curl_easy_setopt(curl, CURLOPT_PROXY, connection.proxy.c_str());
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
  }
  if (url.scheme != "https") return;

  if (!connection.server_name.empty()) {
    request_.headers["host"] = url.authority();
    const auto route = "::" + url.authority() + (url.port.empty() ? ":443" : "");
    connect_to_.reset(curl_slist_append(nullptr, route.c_str()));
    curl_easy_setopt(curl, CURLOPT_CONNECT_TO, connect_to_.get());
    url.host = connection.server_name;
    curl_easy_setopt(curl, CURLOPT_URL, (url.origin() + url.path + (url.query.empty() ? "" : "?" + url.query)).c_str());
  }
  curl_easy_setopt(curl, CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, connection.insecure ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, connection.insecure ? 0L : 2L);
  const auto roots = system_ca_file();
  if (!roots.empty()) curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, roots.c_str());
  if (!connection.ca.empty() || connection.insecure) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  } else if (!roots.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, roots.c_str());
  }
  set_blob(curl, CURLOPT_CAINFO_BLOB, connection.ca);
  set_blob(curl, CURLOPT_SSLCERT_BLOB, connection.certificate);
  set_blob(curl, CURLOPT_SSLKEY_BLOB, connection.key);
}

void Transfer::set_method_and_headers() {
  CURL* curl = handle();
  const auto& method = request_.method;
  if (method == "HEAD") {
    curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
  } else if (method != "GET") {
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method.c_str());
    if (!request_.form.empty()) {
      set_form();
    } else if (method != "DELETE" || !request_.body.empty()) {
      curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request_.body.empty() ? "" : request_.body.data());
    }
  }
  // An empty value keeps libcurl from adding a header of its own, which a signature would not cover.
  request_.headers.try_emplace("expect", "");
  if (request_.form.empty()) request_.headers.try_emplace("content-type", "");
  headers_.reset();
  for (const auto& [name, joined] : request_.headers) {
    // Only a list header may repeat; a line break anywhere else would forge a header.
    for (const auto& value : name.starts_with("impersonate-") ? split(joined, "\n") : Strings{joined}) {
      if (has_control(value) || has_control(name))
        throw usage_error("the value for the HTTP header " + name + " holds a control character");
      headers_.reset(
          curl_slist_append(headers_.release(), fmt::format("{}:{}{}", name, value.empty() ? "" : " ", value).c_str()));
    }
  }
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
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

void Transfer::take_header(std::string_view line) {
  header_bytes_ += line.size();
  if (header_bytes_ > kMiB)
    throw ConnectionError(Stage::hopeless, "the reply's headers are larger than the limit of 1 MiB");
  if (line.starts_with("HTTP/")) {
    response_ = {.status = static_cast<int>(to_integer(line.substr(line.find(' ') + 1, 3)).value_or(0))};
  } else if (const auto header = split_once(line, ":")) {
    auto& value = response_.headers[lower(header->first)];
    value += (value.empty() ? "" : "\n") + trim(header->second);
    if (lower(header->first) == "content-length" && !request_.on_body && request_.method != "HEAD") {
      response_.body.reserve(std::clamp<std::int64_t>(to_integer(value).value_or(0), 0, kMaxReplyBytes));
    }
  }
}

void Transfer::take_body(std::string_view bytes) {
  if (request_.on_body && response_.ok()) {
    request_.on_body(bytes);
  } else if (std::ssize(response_.body.append(bytes)) > kMaxReplyBytes) {
    throw ConnectionError(Stage::hopeless, fmt::format("the reply from {} is larger than the limit of {}",
                                                       parse_url(request_.url).origin(), format_size(kMaxReplyBytes)));
  }
}

Response Transfer::run() { return finish(curl_easy_perform(handle())); }

Response Transfer::finish(CURLcode result) {
  if (failure_) std::rethrow_exception(failure_);
  if (result == CURLE_OK) return std::move(response_);
  throw_if_interrupted();
  const std::string cause = message_[0] == '\0' ? curl_easy_strerror(result) : message_.data();
  const auto message = fmt::format("cannot reach {}: {}", parse_url(request_.url).origin(), cause);
  if (result == CURLE_SSL_CERTPROBLEM || result == CURLE_SSL_CACERT_BADFILE) {
    throw usage_error(message, "check the certificates and the key that are configured for it");
  }
  if (result == CURLE_PEER_FAILED_VERIFICATION) {
    throw ConnectionError(Stage::hopeless, message, "the server's certificate is not from a CA that is trusted for it");
  }
  long sent = 0;
  curl_easy_getinfo(handle(), CURLINFO_REQUEST_SIZE, &sent);
  const bool nobody_there = result == CURLE_COULDNT_CONNECT || result == CURLE_COULDNT_RESOLVE_HOST ||
                            result == CURLE_COULDNT_RESOLVE_PROXY || sent == 0;
  throw ConnectionError(nobody_there ? Stage::before_sending : Stage::after_sending, message,
                        "check the address, the network and any proxy");
}

}  // namespace train
