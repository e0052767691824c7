#include "core/base/url_secrets.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"

namespace train {
namespace {

constexpr auto kNotFound = std::string_view::npos;
constexpr std::size_t kMaxSchemeLength = 16;
// As written plainly, and in JSON.
constexpr std::array<std::string_view, 2> kSchemeEnds{"://", R"(:\/\/)"};
constexpr std::array<std::string_view, 3> kParameterSeparators{"&amp;", "&", "\\u0026"};

// The size of the item of `prefixes` that `text` starts with, or 0.
std::size_t prefix_size(std::string_view text, const auto& prefixes) {
  for (const auto prefix : prefixes) {
    if (text.starts_with(prefix)) return prefix.size();
  }
  return 0;
}

// Whether no URL can go on into `rest`, which is not empty.
bool ends_url(std::string_view rest) {
  const char c = rest.front();
  if (c == '\\') return rest.starts_with("\\n") || rest.starts_with("\\r") || rest.starts_with("\\t");
  return static_cast<unsigned char>(c) <= ' ' || c == '"' || c == '<' || c == '>';
}

// The stretch around `position` that a URL could fill, within `limits`.
TextRange word_around(std::string_view text, std::size_t position, TextRange limits) {
  TextRange word{position, position};
  while (word.begin > limits.begin && !ends_url(text.substr(word.begin - 1))) --word.begin;
  while (word.end < limits.end && !ends_url(text.substr(word.end))) ++word.end;
  return word;
}

// The position of the next "://" from `start`.
std::size_t find_scheme_end(std::string_view text, std::size_t start = 0) {
  auto colon = text.find(':', start);
  while (colon != kNotFound && prefix_size(text.substr(colon), kSchemeEnds) == 0) colon = text.find(':', colon + 1);
  return colon;
}

std::string_view scheme_before(std::string_view text, std::size_t scheme_end) {
  auto begin = scheme_end;
  while (begin > 0 && scheme_end - begin < kMaxSchemeLength && is_alnum(text[begin - 1])) --begin;
  return text.substr(begin, scheme_end - begin);
}

// In these a "?" is part of the name of a file or an object.
bool is_scheme_without_query(std::string_view scheme) {
  return scheme == "s3" || scheme == "s3a" || scheme == "gs" || scheme == "file";
}

// HTTP libraries print a request without its host. Its query is then known by the fields that go with a signature.
bool has_presigned_fields(std::string_view word) {
  const bool is_shared_access_signature = contains(word, "sv=20") && contains(word, "sig=");
  const bool is_version_4 = contains(word, "-Credential=") && contains(word, "-Signature=");
  return is_shared_access_signature || is_version_4;
}

// The position of the "?" of the first URL in `word` that has a query.
std::size_t find_query(std::string_view word) {
  auto scheme_end = find_scheme_end(word);
  while (scheme_end != kNotFound && is_scheme_without_query(scheme_before(word, scheme_end))) {
    scheme_end = find_scheme_end(word, scheme_end + 1);
  }
  if (scheme_end != kNotFound) return word.find('?', scheme_end);
  return has_presigned_fields(word) ? word.find('?') : kNotFound;
}

bool grants_access(std::string_view parameter) {
  // A tokenizer's tokens, and those that page through a list.
  constexpr auto kHarmlessTokens = std::to_array<std::string_view>(
      {"bos", "eos", "pad", "unk", "sep", "cls", "mask", "start", "stop", "end", "max", "min", "page", "continuation"});
  constexpr std::string_view kToken = "token";

  const auto name = lower(parameter);
  if (!name.ends_with(kToken)) return name == "sig" || name.ends_with("signature");
  auto kind = std::string_view(name).substr(0, name.size() - kToken.size());
  if (kind.ends_with('_') || kind.ends_with('-')) kind.remove_suffix(1);
  return std::ranges::find(kHarmlessTokens, kind) == kHarmlessTokens.end();
}

// Such as $TOKEN or ${token}, which the job fills in.
bool is_variable_reference(std::string_view value) {
  if (value.starts_with("${") || value.starts_with("$(")) return true;
  const auto is_name_character = [](char c) { return (c >= 'A' && c <= 'Z') || c == '_'; };
  return value.size() > 1 && value.starts_with('$') && std::ranges::all_of(value.substr(1), is_name_character);
}

// Without the punctuation of the text around the URL.
std::string_view leading_value(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    const auto rest = text.substr(length);
    const bool is_other_escape = rest.starts_with('\\') && !rest.starts_with("\\/");
    if (is_other_escape || contains("&,;#'`)]}", rest.substr(0, 1))) break;
    ++length;
  }
  return text.substr(0, length);
}

// `query` starts at its "?". A later "?" starts the query of the next URL in a list.
void add_signatures_of_query(std::string_view text, TextRange query, TextRanges& signatures) {
  const auto is_name_character = [](char c) { return is_alnum(c) || c == '_' || c == '-' || c == '.'; };
  text = text.substr(0, query.end);

  auto position = query.begin;
  while (position < text.size()) {
    const auto separator = text[position] == '?' ? 1 : prefix_size(text.substr(position), kParameterSeparators);
    position += std::max<std::size_t>(separator, 1);
    if (separator == 0) continue;

    TextRange name{position, position};
    while (name.end < text.size() && is_name_character(text[name.end])) ++name.end;
    if (!text.substr(name.end).starts_with('=') || !grants_access(name.in(text))) continue;

    const auto value_begin = name.end + 1;
    const auto value = leading_value(text.substr(value_begin));
    position = value_begin + value.size();
    if (!value.empty() && !is_variable_reference(value)) signatures.push_back({value_begin, position});
  }
}

}  // namespace

TextRanges find_url_signatures(std::string_view text) {
  TextRanges signatures;
  auto question_mark = text.find('?');
  while (question_mark != kNotFound) {
    const auto word = word_around(text, question_mark, {0, text.size()});
    const auto query = find_query(word.in(text));
    if (query != kNotFound) add_signatures_of_query(text, {word.begin + query, word.end}, signatures);
    question_mark = text.find('?', word.end);
  }
  return signatures;
}

TextRanges find_url_passwords(std::string_view text) {
  TextRanges passwords;
  auto scheme_end = find_scheme_end(text);
  while (scheme_end != kNotFound) {
    const auto begin = scheme_end + prefix_size(text.substr(scheme_end), kSchemeEnds);
    auto end = begin;
    while (end < text.size() && !ends_url(text.substr(end)) && !contains("/?,", text.substr(end, 1))) ++end;
    scheme_end = find_scheme_end(text, begin);

    const auto authority = text.substr(begin, end - begin);
    const auto colon = authority.find(':');
    const auto at_sign = authority.rfind('@');
    if (at_sign == kNotFound || colon > at_sign) continue;

    const TextRange password{begin + colon + 1, begin + at_sign};
    const bool is_image_tag = authority.substr(at_sign).starts_with("@sha256:");
    if (password.in(text).empty() || is_image_tag || is_variable_reference(password.in(text))) continue;
    passwords.push_back(password);
  }
  return passwords;
}

std::size_t find_unfinished_scheme(std::string_view text) {
  const auto earliest = text.size() - std::min(text.size(), kMaxSchemeLength);
  return word_around(text, text.size(), {earliest, text.size()}).begin;
}

std::size_t start_of_url_at(std::string_view text, std::size_t position) {
  // Servers refuse far shorter ones.
  constexpr std::size_t kMaxUrlLength = std::size_t{64} * 1024;
  const TextRange limits{position - std::min(position, kMaxUrlLength),
                         std::min(text.size(), position + kMaxSchemeLength)};
  const auto range = word_around(text, position, limits);
  const auto word = range.in(text);

  auto begin = word.find('?');
  const auto scheme_end = find_scheme_end(word);
  if (scheme_end != kNotFound) begin = scheme_end - scheme_before(word, scheme_end).size();
  return begin == kNotFound ? position : std::min(position, range.begin + begin);
}

}  // namespace train
