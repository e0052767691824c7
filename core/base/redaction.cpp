#include "core/base/redaction.hpp"

#include <algorithm>
#include <functional>
#include <mutex>

#include "core/base/percent.hpp"
#include "core/base/text.hpp"

namespace train {
namespace {

struct SecretRegistry {
  std::mutex mutex;
  // Longest first: masking a secret that is part of a longer one would leave the rest of that one visible.
  Strings secrets;
};

SecretRegistry& secret_registry() {
  static SecretRegistry instance;
  return instance;
}

std::string mask_registered_secrets(std::string text) {
  auto& registry = secret_registry();
  const std::scoped_lock lock(registry.mutex);
  for (const auto& secret : registry.secrets) {
    if (contains(text, secret)) text = replace_all(text, secret, kMask);
  }
  return text;
}

// Whether `before`, the text up to an "=", ends like "?sig", "&X-Amz-Signature" or "&access_token".
bool ends_with_signature_name(std::string_view before) {
  constexpr std::size_t kMaxNameLength = 24;
  if (before.size() > kMaxNameLength) before.remove_prefix(before.size() - kMaxNameLength);
  const auto separator = before.find_last_of("?&");
  if (separator == std::string_view::npos) return false;

  const auto name = lower(before.substr(separator + 1));
  return name == "sig" || name.ends_with("signature") || name.ends_with("token");
}

// Masks the values of the query parameters that grant access. Returns those values.
Strings mask_signatures(std::string& text) {
  Strings signatures;
  auto equals = text.find('=');
  while (equals != std::string::npos) {
    const auto start = equals + 1;
    if (ends_with_signature_name(std::string_view(text).substr(0, equals))) {
      const auto end = std::min(text.find_first_of("&,\"' \t\n", start), text.size());
      signatures.push_back(text.substr(start, end - start));
      text.replace(start, end - start, kMask);
    }
    equals = text.find('=', start);
  }
  return signatures;
}

// Masks the password in each scheme://user:password@host.
void mask_passwords(std::string& text) {
  constexpr std::string_view kAfterScheme = "://";
  auto found = text.find(kAfterScheme);
  while (found != std::string::npos) {
    const auto start = found + kAfterScheme.size();
    const auto rest = std::string_view(text).substr(start);
    const auto authority = rest.substr(0, rest.find_first_of("/?,\" \t\n"));
    const auto colon = authority.find(':');
    const auto at_sign = authority.rfind('@');
    const bool has_password = at_sign != std::string_view::npos && colon < at_sign;
    if (has_password) text.replace(start + colon + 1, at_sign - colon - 1, kMask);
    found = text.find(kAfterScheme, start);
  }
}

}  // namespace

void register_secret(std::string_view value) {
  constexpr std::size_t kMinLength = 6;
  auto& registry = secret_registry();
  const std::scoped_lock lock(registry.mutex);

  // Logs are masked line by line.
  for (const auto& line : split(value, "\n")) {
    const auto secret = trim(line);
    if (secret.size() < kMinLength) continue;
    // It may also appear in a URL, or in a command line that is encoded like one.
    for (const auto& form : {secret, url_encode(secret), url_encode(secret, "/=,:@+")}) {
      if (!contains(registry.secrets, form)) registry.secrets.push_back(form);
    }
  }
  std::ranges::sort(registry.secrets, std::greater(), &std::string::size);
}

void register_signatures(std::string text) {
  const auto signatures = mask_signatures(text);
  for (const auto& signature : signatures) register_secret(signature);
}

std::string redact(std::string_view text) {
  auto result = mask_registered_secrets(std::string(text));
  const bool may_hold_url = contains(result, "://") || contains(result, "?");
  if (may_hold_url) {
    mask_signatures(result);
    mask_passwords(result);
  }
  return result;
}

}  // namespace train
