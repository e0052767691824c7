#pragma once

#include <string>
#include <string_view>

#include "core/base/percent.hpp"
#include "core/base/text.hpp"

namespace train {

struct Url {
  std::string scheme;
  // Without brackets for IPv6.
  std::string host;
  std::string port;
  // Both as written, still encoded.
  std::string path;
  std::string query;
  // From https://USER:PASSWORD@host, both decoded.
  std::string user;
  std::string password;

  // The host, with the port if there is one.
  [[nodiscard]] std::string authority() const;
  [[nodiscard]] std::string origin() const { return scheme + "://" + authority(); }
  [[nodiscard]] bool is_loopback() const;
};

// Throws for anything but an http or https URL.
Url parse_url(const std::string& text);

// Sorted by name. It also serves as the body of a form.
std::string encode_query(const StringMap& parameters);
StringMap decode_query(std::string_view query);
std::string with_query(const std::string& url, const StringMap& parameters);

// Puts `scheme` in front of an address that has none.
std::string with_scheme(const std::string& address, std::string_view scheme);
// Throws unless a URL that `service` returned points back to it, since our credentials will be sent there.
void require_same_origin(const std::string& link, const std::string& service);

}  // namespace train
