#include "cli/output/filter.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <regex.h>

#include <algorithm>
#include <compare>
#include <memory>

#include "cli/output/field_path.hpp"
#include "cli/output/filter_time.hpp"
#include "core/base/error.hpp"
#include "core/base/number.hpp"

namespace train::cli {
namespace {

// Whether a field's text satisfies one comparison.
using FieldTest = std::function<bool(const std::string& found)>;

constexpr std::string_view kBlanks = " \t\n";

// POSIX's regular expressions, since <regex> is slow to compile and overflows the stack on long input.
class Regex {
 public:
  explicit Regex(const std::string& pattern) {
    if (regcomp(&compiled_, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
      throw usage_error(fmt::format("'{}' is not a regular expression", pattern));
    }
  }
  Regex(const Regex&) = delete;
  Regex& operator=(const Regex&) = delete;
  ~Regex() { regfree(&compiled_); }

  [[nodiscard]] bool matches(const std::string& text) const {
    return regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

// "name:od" looks for od anywhere in the name, and "name:od*" is a pattern for all of it.
FieldTest pattern_test(const std::string& wanted) {
  const auto pattern = contains(wanted, "*") ? lower(wanted) : "*" + lower(wanted) + "*";
  return [pattern](const std::string& found) {
    return !found.empty() && fnmatch(pattern.c_str(), lower(found).c_str(), 0) == 0;
  };
}

// Numbers compare as numbers. Everything else compares as text, which is right for times in UTC too.
std::partial_ordering compare_values(const std::string& left, const std::string& right) {
  const auto left_number = ordered_number(left);
  const auto right_number = ordered_number(right);
  if (left_number && right_number) return *left_number <=> *right_number;
  return left <=> right;
}

bool is_order(const std::string& sign) { return sign.starts_with('<') || sign.starts_with('>'); }

FieldTest order_test(const std::string& sign, const std::string& wanted) {
  return [sign, wanted](const std::string& found) {
    if (found.empty()) return false;
    const auto order = compare_values(found, wanted);
    if (std::is_eq(order)) return sign.ends_with('=');
    return sign.starts_with('<') ? std::is_lt(order) : std::is_gt(order);
  };
}

FieldTest make_test(const std::string& sign, const std::string& wanted) {
  if (sign == "=") return [wanted](const std::string& found) { return lower(found) == lower(wanted); };
  if (sign == ":") return pattern_test(wanted);
  if (sign == "~") {
    return [regex = std::make_shared<Regex>(wanted)](const std::string& found) { return regex->matches(found); };
  }
  return order_test(sign, wanted);
}

// Scripts written for Vertex AI spell RUNNING as JOB_STATE_RUNNING. Either spelling finds both.
FieldTest test_for_either_state_spelling(const std::string& sign, const std::string& wanted) {
  static constexpr std::string_view kPrefix = "JOB_STATE_";
  const auto without_prefix = [](const std::string& text) {
    return text.starts_with(kPrefix) ? text.substr(kPrefix.size()) : text;
  };
  if (is_order(sign)) return make_test(sign, wanted);

  return [without_prefix, as_written = make_test(sign, wanted), short_form = make_test(sign, without_prefix(wanted))](
             const std::string& found) { return as_written(found) || short_form(without_prefix(found)); };
}

// Recursive descent. As in gcloud, OR binds more tightly than AND.
class FilterParser {
 public:
  FilterParser(std::string_view text, const Strings& known_fields, Time now)
      : rest_(text), known_fields_(known_fields), now_(now) {}

  Filter parse() {
    auto filter = conjunction(0);
    if (!at_end()) throw usage_error("a bracket is closed that was not opened");
    return filter;
  }

 private:
  // Also skips blanks.
  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kBlanks), rest_.size()));
    return rest_.empty();
  }

  // Consumes `token` if it comes next.
  bool accept(std::string_view token) {
    if (at_end() || !rest_.starts_with(token)) return false;
    const bool starts_longer_word = is_alpha(token[0]) && rest_.size() > token.size() && is_alnum(rest_[token.size()]);
    if (starts_longer_word) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string quoted_word() {
    const auto closing = rest_.find(rest_[0], 1);
    if (closing == std::string_view::npos) throw usage_error("a quote is not closed");
    std::string text(rest_.substr(1, closing - 1));
    rest_.remove_prefix(closing + 1);
    return text;
  }

  std::string word(std::string_view terminators) {
    if (!at_end() && (rest_[0] == '"' || rest_[0] == '\'')) return quoted_word();
    std::string text(rest_.substr(0, rest_.find_first_of(terminators)));
    if (text.empty()) {
      throw usage_error(fmt::format("expected a field or value at '{}'", rest_), "write it like state=RUNNING");
    }
    rest_.remove_prefix(text.size());
    return text;
  }

  Filter conjunction(int depth) {
    std::vector<Filter> parts{disjunction(depth)};
    while (accept("AND") || (!at_end() && rest_[0] != ')')) parts.push_back(disjunction(depth));
    return [parts](const Value& record) {
      return std::ranges::all_of(parts, [&](const Filter& part) { return part(record); });
    };
  }

  Filter disjunction(int depth) {
    std::vector<Filter> parts{term(depth)};
    while (accept("OR")) parts.push_back(term(depth));
    return [parts](const Value& record) {
      return std::ranges::any_of(parts, [&](const Filter& part) { return part(record); });
    };
  }

  Filter term(int depth) {
    constexpr int kMaxDepth = 64;
    if (depth > kMaxDepth)
      throw usage_error(fmt::format("the expression is nested more than {} levels deep", kMaxDepth));
    if (accept("NOT") || accept("-")) return std::not_fn(term(depth + 1));
    if (!accept("(")) return comparison();

    auto inner = conjunction(depth + 1);
    if (!accept(")")) throw usage_error("a bracket is not closed");
    return inner;
  }

  std::string comparison_sign(const std::string& field) {
    for (const char* sign : {"<=", ">=", "=", ":", "~", "<", ">"}) {
      if (accept(sign)) return sign;
    }
    throw usage_error(fmt::format("expected = or : after '{}'", field), "write it like state=RUNNING");
  }

  Strings values_after(const std::string& sign) {
    // A regular expression may hold brackets of its own.
    if (sign == "~") return {word(kBlanks)};
    if (!accept("(")) return {word(" \t\n()")};

    Strings values{word(" \t\n(),")};
    while (!accept(")")) {
      if (at_end()) throw usage_error("a bracket is not closed");
      if (!accept(",")) accept("OR");
      values.push_back(word(" \t\n(),"));
    }
    return values;
  }

  // `value` in the form that a record has in `field`.
  [[nodiscard]] std::string wanted_text(const std::string& field, const std::string& sign,
                                        const std::string& value) const {
    if (!lower(field).ends_with("time")) return value;
    const auto time = as_record_time(value, now_);
    // Such a field may be a label, as in labels.runtime.
    const bool is_nested = contains(field, ".");
    if (is_nested) return upper(value).starts_with("-P") ? time.value_or(value) : value;

    // Compared as text, "7d" is later than every time, and `delete` would take every job.
    if (!time && is_order(sign)) {
      throw usage_error(fmt::format("'{}' is not a time", value),
                        "write it like 2026-01-31, 2026-01-31T12:00+09:00, or -P7D for seven days ago");
    }
    return time.value_or(value);
  }

  Filter comparison() {
    const auto field = word(" \t\n()=!:~<>");
    check_field(field, known_fields_);
    const bool negated = accept("!");
    const auto sign = comparison_sign(field);

    std::vector<FieldTest> tests;
    for (const auto& value : values_after(sign)) {
      tests.push_back(test_for_either_state_spelling(sign, wanted_text(field, sign, value)));
    }

    return [field, negated, tests](const Value& record) {
      const auto found = text_at(record, field);
      return std::ranges::any_of(tests, [&](const FieldTest& test) { return test(found); }) != negated;
    };
  }

  std::string_view rest_;
  const Strings& known_fields_;
  Time now_;
};

}  // namespace

Filter parse_filter(std::string_view text, const Strings& known_fields, Time now) {
  return FilterParser(text, known_fields, now).parse();
}

}  // namespace train::cli
