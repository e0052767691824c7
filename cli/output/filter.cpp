#include "cli/output/filter.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <regex.h>

#include <algorithm>
#include <memory>

#include "cli/output/format.hpp"
#include "core/base/error.hpp"

namespace train::cli {
namespace {

using Test = std::function<bool(const std::string& found)>;

Test regex_test(const std::string& pattern) {
  auto compiled = std::make_unique<regex_t>();
  if (regcomp(compiled.get(), pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw usage_error(fmt::format("'{}' is not a regular expression", pattern));
  }
  const std::shared_ptr<regex_t> regex(compiled.release(), [](regex_t* old) {
    regfree(old);
    std::default_delete<regex_t>()(old);
  });
  return [regex](const std::string& found) { return regexec(regex.get(), found.c_str(), 0, nullptr, 0) == 0; };
}

Test make_test(const std::string& sign, const std::string& wanted) {
  if (sign == "~") return regex_test(wanted);
  if (sign == "=") return [wanted](const std::string& found) { return lower(found) == lower(wanted); };
  if (sign == ":") {
    const auto pattern = contains(wanted, "*") ? lower(wanted) : "*" + lower(wanted) + "*";
    return [pattern](const std::string& found) {
      return !found.empty() && fnmatch(pattern.c_str(), lower(found).c_str(), 0) == 0;
    };
  }
  return [sign, wanted](const std::string& found) {
    const auto order =
        to_integer(found) && to_integer(wanted) ? to_integer(found) <=> to_integer(wanted) : found <=> wanted;
    return !found.empty() && (std::is_eq(order) ? sign.ends_with('=') : std::is_lt(order) == sign.starts_with('<'));
  };
}

class Parser {
 public:
  Parser(std::string_view text, const Strings& known) : rest_(text), known_(known) {}

  Filter whole() {
    auto filter = all_of(0);
    if (!at_end()) throw usage_error("a bracket is closed that was not opened");
    return filter;
  }

 private:
  bool at_end() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    return rest_.empty();
  }

  bool take(std::string_view token) {
    if (at_end() || !rest_.starts_with(token)) return false;
    if (is_alpha(token[0]) && rest_.size() > token.size() && is_alnum(rest_[token.size()])) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string word(std::string_view stops) {
    const bool quoted = !at_end() && (rest_[0] == '"' || rest_[0] == '\'');
    const auto end = quoted ? rest_.find(rest_[0], 1) : std::min(rest_.find_first_of(stops), rest_.size());
    if (end == std::string_view::npos) throw usage_error("a quote is not closed");
    if (end == 0)
      throw usage_error(fmt::format("expected a field or value at '{}'", rest_), "write it like state=RUNNING");
    const auto text = quoted ? rest_.substr(1, end - 1) : rest_.substr(0, end);
    rest_.remove_prefix(quoted ? end + 1 : end);
    return std::string(text);
  }

  // As in gcloud, OR binds more tightly than AND.
  Filter all_of(int depth) {
    std::vector<std::vector<Filter>> groups;
    do {
      auto& choices = groups.emplace_back(1, term(depth));
      while (take("OR")) choices.push_back(term(depth));
    } while (take("AND") || (!at_end() && rest_[0] != ')'));
    return [groups](const Value& record) {
      return std::ranges::all_of(groups, [&](const auto& choices) {
        return std::ranges::any_of(choices, [&](const Filter& choice) { return choice(record); });
      });
    };
  }

  Filter term(int depth) {
    if (depth > 64) throw usage_error("the expression is nested more than 64 levels deep");
    if (take("NOT") || take("-")) return std::not_fn(term(depth + 1));
    if (!take("(")) return comparison();
    auto inner = all_of(depth + 1);
    if (!take(")")) throw usage_error("a bracket is not closed");
    return inner;
  }

  Filter comparison() {
    const auto field = word(" \t\n()=!:~<>");
    check_field(field, known_);
    const bool negated = take("!");
    for (const std::string sign : {"<=", ">=", "=", ":", "~", "<", ">"}) {
      if (!take(sign)) continue;
      auto wanted = word(sign == "~" ? " \t\n" : " \t\n()");
      if (wanted.starts_with("JOB_STATE_")) wanted.erase(0, std::string_view("JOB_STATE_").size());
      return [field, negated, test = make_test(sign, wanted)](const Value& record) {
        return test(text_at(record, field)) != negated;
      };
    }
    throw usage_error(fmt::format("expected = or : after '{}'", field), "write it like state=RUNNING");
  }

  std::string_view rest_;
  const Strings& known_;
};

}  // namespace

Filter parse_filter(std::string_view text, const Strings& known_fields) { return Parser(text, known_fields).whole(); }

}  // namespace train::cli
