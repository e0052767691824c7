#include "core/http/url.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

#include "core/base/error.hpp"

namespace train {

std::string Url::authority() const {
  return (contains(host, ":") ? "[" + host + "]" : host) + (port.empty() ? "" : ":" + port);
}

bool Url::is_loopback() const {
  return host == "localhost" || host == "::1" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

Url parse_url(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which, unsigned int flags = 0) {
    char* value = nullptr;
    if (curl_url_get(parsed.get(), which, &value, flags) != CURLUE_OK) return std::string();
    const std::unique_ptr<char, decltype(&curl_free)> owner(value, curl_free);
    return std::string(value);
  };
  if (curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(), CURLU_PATH_AS_IS) != CURLUE_OK ||
      !contains(Strings{"http", "https"}, part(CURLUPART_SCHEME))) {
    throw usage_error(fmt::format("'{}' is not an http or https URL", text));
  }
  auto host = lower(part(CURLUPART_HOST));
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  return {.scheme = part(CURLUPART_SCHEME),
          .host = host,
          .port = part(CURLUPART_PORT),
          .path = part(CURLUPART_PATH),
          .query = part(CURLUPART_QUERY),
          .user = part(CURLUPART_USER, CURLU_URLDECODE),
          .password = part(CURLUPART_PASSWORD, CURLU_URLDECODE)};
}

std::string encode_query(const StringMap& parameters) {
  Strings pairs;
  for (const auto& [name, value] : parameters) pairs.push_back(url_encode(name) + "=" + url_encode(value));
  return join(pairs, "&");
}

StringMap decode_query(std::string_view query) {
  StringMap parameters;
  for (const auto& pair : split(query, "&")) {
    const auto [name, value] = cut(pair, "=");
    if (!name.empty()) parameters[url_decode(name)] = url_decode(value);
  }
  return parameters;
}

std::string with_query(const std::string& url, const StringMap& parameters) {
  return parameters.empty() ? url : url + (contains(url, "?") ? "&" : "?") + encode_query(parameters);
}

std::string with_scheme(const std::string& address, std::string_view scheme) {
  return contains(address, "://") ? address : fmt::format("{}://{}", scheme, address);
}

void require_same_origin(const std::string& link, const std::string& service) {
  const auto origin_of = [](const std::string& text) {
    auto url = parse_url(text);
    if (url.port == (url.scheme == "https" ? "443" : "80")) url.port.clear();
    return url.origin();
  };
  if (link.starts_with("http") && origin_of(link) == origin_of(service)) return;
  throw Error(ErrorKind::rejected, fmt::format("{} points to another host, where train does not send credentials: '{}'",
                                               origin_of(service), split(link, "?")[0]));
}

}  // namespace train
