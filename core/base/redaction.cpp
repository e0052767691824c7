#include "core/base/redaction.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/percent.hpp"
#include "core/base/text.hpp"

namespace train {
namespace {

struct Registry {
  std::mutex mutex;
  // Longest first, so that a secret inside another leaves no rest.
  Strings secrets;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

// Returns what it has hidden.
Strings mask_signatures(std::string& text) {
  Strings hidden;
  for (auto equals = text.find('='); equals != std::string::npos; equals = text.find('=', equals + 1)) {
    const auto window = std::min<std::size_t>(equals, 24);
    const auto before = lower(std::string_view(text).substr(equals - window, window));
    const auto start = before.find_last_of("?&");
    if (start == std::string::npos) continue;
    const auto name = before.substr(start + 1);
    if (name != "sig" && !name.ends_with("signature") && !name.ends_with("token")) continue;
    const auto end = std::min(text.find_first_of("&,\"' \t\n", equals), text.size());
    hidden.push_back(text.substr(equals + 1, end - equals - 1));
    text.replace(equals + 1, end - equals - 1, kMask);
  }
  return hidden;
}

void mask_passwords(std::string& text) {
  for (auto scheme = text.find("://"); scheme != std::string::npos; scheme = text.find("://", scheme + 3)) {
    const auto start = scheme + 3;
    const auto authority = std::string_view(text).substr(start, text.find_first_of("/?,\" \t\n", start) - start);
    const auto colon = authority.find(':');
    const auto at = authority.rfind('@');
    if (at != std::string_view::npos && colon < at) text.replace(start + colon + 1, at - colon - 1, kMask);
  }
}

}  // namespace

void register_secret(std::string_view value) {
  constexpr std::size_t kShortest = 6;
  auto& [mutex, secrets] = registry();
  const std::scoped_lock lock(mutex);
  // Logs are masked line by line.
  for (const auto& line : split(value, "\n")) {
    const auto part = trim(line);
    if (part.size() < kShortest) continue;
    // It may also stand in a URL, or in a command line that is encoded like one.
    for (const auto& form : {part, url_encode(part), url_encode(part, "/=,:@+")}) {
      if (!contains(secrets, form)) secrets.push_back(form);
    }
  }
  std::ranges::sort(secrets, std::greater(), &std::string::size);
}

void register_signatures(std::string text) {
  for (const auto& signature : mask_signatures(text)) register_secret(signature);
}

std::string redact(std::string_view text) {
  std::string result(text);
  {
    auto& [mutex, secrets] = registry();
    const std::scoped_lock lock(mutex);
    for (const auto& secret : secrets) {
      if (contains(result, secret)) result = replace_all(result, secret, kMask);
    }
  }
  if (contains(result, "://") || contains(result, "?")) {
    mask_signatures(result);
    mask_passwords(result);
  }
  return result;
}

}  // namespace train
