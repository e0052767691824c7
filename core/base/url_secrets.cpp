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

// In these a "?" is part of the name of a file or an object. Every store has a scheme of its own, of up to three
// characters; those of protocols are longer, with a few exceptions.
bool is_scheme_without_query(std::string_view scheme) {
  constexpr std::size_t kMaxStoreSchemeLength = 3;
  const auto name = lower(scheme);
  const bool is_protocol = contains(Strings{"ws", "wss", "ftp", "git", "ssh", "hf"}, name);
  return name == "file" || (name.size() <= kMaxStoreSchemeLength && !is_protocol);
}

// HTTP libraries print a request without its host. Its query is then known by the fields that go with a signature.
bool has_presigned_fields(std::string_view word) {
  const bool is_shared_access_signature = contains(word, "sv=20") && contains(word, "sig=");
  const bool is_version_4 = contains(word, "-Credential=") && contains(word, "-Signature=");
  const bool is_version_2 =
      (contains(word, "AccessKeyId=") || contains(word, "AccessId=")) && contains(word, "Signature=");
  return is_shared_access_signature || is_version_4 || is_version_2;
}

// Servers such as Jupyter print "/lab?token=..." and "localhost:8888/?token=...".
bool is_request_with_token(std::string_view word) {
  const auto slash = word.find('/');
  if (slash > word.find('?') || !contains(word, "?token=")) return false;
  const auto [host, port] = cut(word.substr(0, slash), ":");
  return slash == 0 || to_integer(port).has_value();
}

// The position of the "?" of the first URL in `word` that has a query.
std::size_t find_query(std::string_view word) {
  auto scheme_end = find_scheme_end(word);
  while (scheme_end != kNotFound && is_scheme_without_query(scheme_before(word, scheme_end))) {
    scheme_end = find_scheme_end(word, scheme_end + 1);
  }
  if (scheme_end != kNotFound) return word.find('?', scheme_end);
  return has_presigned_fields(word) || is_request_with_token(word) ? word.find('?') : kNotFound;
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
  if (value.size() < 2 || !value.starts_with('$')) return false;

  // A password may start with a dollar sign too, but is seldom in one case or has an underscore.
  const auto name = value.substr(1);
  const bool is_name = only_alnum_or(name, "_") && !is_digit(name.front());
  return is_name && (upper(name) == name || (lower(name) == name && contains(name, "_")));
}

// A count or a name, such as 1024 or serving_default, rather than something random.
bool is_plain_value(std::string_view value) {
  constexpr std::size_t kMaxCountDigits = 9;
  if (std::ranges::all_of(value, is_digit)) return value.size() <= kMaxCountDigits;
  return value == "serving_default";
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
    if (!is_plain_value(value) && !is_variable_reference(value)) signatures.push_back({value_begin, position});
  }
}

// Azure's connection strings and variables hold a shared access signature with no URL around it.
void add_bare_signatures(std::string_view text, TextRanges& signatures) {
  auto position = text.find("sig=");
  while (position != kNotFound) {
    const auto word = word_around(text, position, {0, text.size()});
    const bool is_bare = !contains(word.in(text), "?") && contains(word.in(text), "sv=20");
    if (is_bare) add_signatures_of_query(text, word, signatures);
    position = text.find("sig=", word.end);
  }
}

// A comma ends the authority in a list of addresses, but may also be part of a password.
std::size_t end_of_authority(std::string_view text, std::size_t begin) {
  auto end = begin;
  bool comma_is_in_password = false;
  for (; end < text.size() && !ends_url(text.substr(end)) && !contains("/?", text.substr(end, 1)); ++end) {
    if (text[end] == '@') comma_is_in_password = false;
    if (text[end] != ',' || comma_is_in_password) continue;

    const auto [host, port] = cut(text.substr(begin, end - begin), ":");
    comma_is_in_password = !contains(host + port, "@") && !std::ranges::all_of(port, is_digit);
    if (!comma_is_in_password) break;
  }
  return end;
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
  add_bare_signatures(text, signatures);
  return signatures;
}

TextRanges find_url_passwords(std::string_view text) {
  TextRanges passwords;
  auto scheme_end = find_scheme_end(text);
  while (scheme_end != kNotFound) {
    const auto begin = scheme_end + prefix_size(text.substr(scheme_end), kSchemeEnds);
    const auto end = end_of_authority(text, begin);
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

  const bool may_be_url = word.find_first_of("/?=") != kNotFound || find_scheme_end(word) != kNotFound;
  return may_be_url ? range.begin : position;
}

}  // namespace train
