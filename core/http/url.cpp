#include "core/http/url.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

#include "core/base/error.hpp"

namespace train {
namespace {

// Empty if the URL has no such part.
std::string url_part(CURLU* url, CURLUPart part, unsigned int flags = 0) {
  char* value = nullptr;
  if (curl_url_get(url, part, &value, flags) != CURLUE_OK) return {};
  const std::unique_ptr<char, decltype(&curl_free)> owner(value, curl_free);
  return value;
}

// Without the scheme's default port, so that two spellings of one origin are equal.
std::string normal_origin(const std::string& text) {
  auto url = parse_url(text);
  const std::string_view default_port = url.scheme == "https" ? "443" : "80";
  if (url.port == default_port) url.port.clear();
  return url.origin();
}

}  // namespace

std::string Url::authority() const {
  const bool is_ipv6 = contains(host, ":");
  auto text = is_ipv6 ? "[" + host + "]" : host;
  if (!port.empty()) text += ":" + port;
  return text;
}

bool Url::is_loopback() const {
  const bool is_ipv4 = host.find_first_not_of("0123456789.") == std::string::npos;
  return host == "localhost" || host == "::1" || (is_ipv4 && host.starts_with("127."));
}

Url parse_url(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> owner(curl_url(), curl_url_cleanup);
  CURLU* url = owner.get();
  // An object's name may hold "..", so the path is not normalised.
  const CURLUcode result = curl_url_set(url, CURLUPART_URL, text.c_str(), CURLU_PATH_AS_IS);
  const auto scheme = url_part(url, CURLUPART_SCHEME);
  if (result != CURLUE_OK || (scheme != "http" && scheme != "https")) {
    throw usage_error(fmt::format("'{}' is not an http or https URL", text));
  }

  auto host = lower(url_part(url, CURLUPART_HOST));
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  return {.scheme = scheme,
          .host = host,
          .port = url_part(url, CURLUPART_PORT),
          .path = url_part(url, CURLUPART_PATH),
          .query = url_part(url, CURLUPART_QUERY),
          .user = url_part(url, CURLUPART_USER, CURLU_URLDECODE),
          .password = url_part(url, CURLUPART_PASSWORD, CURLU_URLDECODE)};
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
  if (parameters.empty()) return url;
  const char* separator = contains(url, "?") ? "&" : "?";
  return url + separator + encode_query(parameters);
}

std::string with_scheme(const std::string& address, std::string_view scheme) {
  return contains(address, "://") ? address : fmt::format("{}://{}", scheme, address);
}

void require_same_origin(const std::string& link, const std::string& service) {
  if (link.starts_with("http") && normal_origin(link) == normal_origin(service)) return;

  // The query may hold a signature.
  const auto shown_link = cut(link, "?").first;
  throw Error(ErrorKind::rejected, fmt::format("{} points to another host, where train does not send credentials: '{}'",
                                               normal_origin(service), shown_link));
}

}  // namespace train
