#include "core/base/redaction.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <map>
#include <mutex>
#include <ranges>

#include "core/base/percent.hpp"
#include "core/base/secret_pattern.hpp"
#include "core/base/text.hpp"
#include "core/base/url_secrets.hpp"

namespace train {
namespace {

class SecretRegistry {
 public:
  void add(const std::string& secret) {
    const std::scoped_lock lock(mutex_);
    patterns_.try_emplace(secret, secret);
  }

  TextRanges find_all(std::string_view text) const {
    const std::scoped_lock lock(mutex_);
    TextRanges found;
    for (const auto& [secret, pattern] : patterns_) {
      if (secret.size() <= text.size()) std::ranges::copy(pattern.find_all(text), std::back_inserter(found));
    }
    return found;
  }

  std::size_t find_unfinished(std::string_view text) const {
    const std::scoped_lock lock(mutex_);
    auto begin = text.size();
    for (const auto& [secret, pattern] : patterns_) begin = std::min(begin, pattern.find_unfinished(text));
    return begin;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, SecretPattern> patterns_;
};

SecretRegistry& secret_registry() {
  static SecretRegistry instance;
  return instance;
}

void register_if_long(std::string_view value, std::size_t min_length) {
  const auto secret = trim(value);
  if (secret.size() >= min_length) secret_registry().add(secret);
}

// In order, with those that overlap joined.
TextRanges joined_ranges(TextRanges ranges) {
  std::ranges::sort(ranges, {}, &TextRange::begin);
  TextRanges joined;
  for (const auto& range : ranges) {
    if (!joined.empty() && range.begin < joined.back().end) {
      joined.back().end = std::max(joined.back().end, range.end);
    } else {
      joined.push_back(range);
    }
  }
  return joined;
}

TextRanges find_url_secrets(std::string_view text) {
  auto found = find_url_signatures(text);
  std::ranges::copy(find_url_passwords(text), std::back_inserter(found));
  return found;
}

// `position`, or the start of the UTF-8 character that may go on beyond it.
std::size_t start_of_unfinished_character(std::string_view text, std::size_t position) {
  constexpr std::size_t kMaxUnfinished = 3;
  for (std::size_t count = 1; count <= std::min(position, kMaxUnfinished); ++count) {
    // The first byte has as many leading ones as the character has bytes.
    const auto size = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(text[position - count])));
    if (size != 1) return size > count ? position - count : position;
  }
  return position;
}

// A slash or an equals sign alone is not enough, as in "5.2it/s" and "loss=0.3".
bool may_become_url_with_secret(std::string_view word) {
  const bool has_scheme = contains(word, ":/") || contains(word, ":\\") || word == "http:" || word == "https:";
  const auto question_mark = word.find('?');
  const bool has_query =
      question_mark != std::string_view::npos && (word.find('/') < question_mark || contains(word, "="));
  return has_scheme || has_query || contains(word, "sv=20") || contains(word, "sig=");
}

// `position`, or the start of the word that ends there if that may be a part of such a URL.
std::size_t start_of_url_before(std::string_view text, std::size_t position) {
  const auto before = text.substr(0, position);
  const auto separator = before.find_last_of(" \t\r\b\"<>");
  const auto start = separator == std::string_view::npos ? 0 : separator + 1;
  return may_become_url_with_secret(before.substr(start)) ? start : position;
}

}  // namespace

void register_secret(std::string_view value) {
  constexpr std::size_t kMinLength = 6;
  constexpr std::size_t kMinKeyLineLength = 20;
  register_if_long(value, kMinLength);

  // Logs are masked line by line.
  for (const auto& line : split(value, "\n")) {
    register_if_long(line, kMinLength);
    // A JSON key file has a whole private key on one line, and a program that parses it prints the key's own lines.
    for (const auto& key_line : split(line, "\\n")) register_if_long(key_line, kMinKeyLineLength);
  }
}

void register_signatures(std::string_view text) {
  for (const auto& signature : find_url_signatures(text)) register_secret(url_decode(signature.in(text)));
}

std::string redact(std::string_view text) {
  auto secrets = secret_registry().find_all(text);
  std::ranges::copy(find_url_secrets(text), std::back_inserter(secrets));

  std::string shown;
  std::size_t position = 0;
  for (const auto& secret : joined_ranges(std::move(secrets))) {
    shown += text.substr(position, secret.begin - position);
    shown += kMask;
    position = secret.end;
  }
  shown += text.substr(position);
  return shown;
}

bool has_masked_url(std::string_view text) {
  const auto is_mask = [text](const TextRange& secret) { return secret.in(text) == kMask; };
  return contains(text, kMask) && std::ranges::any_of(find_url_secrets(text), is_mask);
}

std::size_t safe_cut(std::string_view text) {
  constexpr std::size_t kMaxHeldBack = std::size_t{512} * 1024;
  const auto secrets = joined_ranges(secret_registry().find_all(text));

  auto length = std::min(secret_registry().find_unfinished(text), find_unfinished_scheme(text));
  length = start_of_unfinished_character(text, length);
  length = start_of_url_at(text, length);

  // Moving out of a secret can lead into a URL that holds it, and the other way round.
  for (const auto& secret : std::views::reverse(secrets)) {
    if (secret.begin < length && length < secret.end) length = start_of_url_at(text, secret.begin);
  }
  return text.size() - length > kMaxHeldBack ? text.size() : length;
}

std::size_t cut_at_pause(std::string_view text) {
  auto length = start_of_unfinished_character(text, secret_registry().find_unfinished(text));
  length = start_of_url_before(text, length);

  const auto secrets = joined_ranges(secret_registry().find_all(text));
  for (const auto& secret : std::views::reverse(secrets)) {
    if (secret.begin < length && length < secret.end) length = start_of_url_before(text, secret.begin);
  }
  return length;
}

}  // namespace train
