#include "core/spec/search_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.hpp"
#include "core/base/number.hpp"
#include "core/base/unicode.hpp"

namespace train {
namespace {

constexpr std::size_t kMaxListedValues = 1000;
constexpr std::size_t kMaxParameters = 100;
// A double holds every whole number up to here, and the width of any range within it.
constexpr double kLargestBound = 1e15;

bool is_finite_number(const std::string& text) { return std::isfinite(to_number(text).value_or(NAN)); }

// 007 is a name.
bool is_plain_number(const std::string& text) {
  const bool has_leading_zero = text.size() > 1 && text[0] == '0' && is_digit(text[1]);
  return is_finite_number(text) && !has_leading_zero;
}

// At each comma that is not within brackets, as those of [64,64] are.
Strings split_values(const std::string& text) {
  Strings values{""};
  int depth = 0;
  for (const char c : text) {
    if (c == '[' || c == '(' || c == '{') ++depth;
    if (c == ']' || c == ')' || c == '}') depth = std::max(depth - 1, 0);
    if (c == ',' && depth == 0) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  if (depth > 0) throw usage_error(fmt::format("'{}' opens a bracket that it does not close", text));
  for (auto& value : values) value = trim(value);
  return values;
}

bool has_log_scale(const Parameter& parameter) {
  return parameter.scale == Parameter::Scale::log || parameter.scale == Parameter::Scale::reverse_log;
}

void check_range(const Parameter& range) {
  if (range.min > range.max) {
    throw usage_error(
        fmt::format("its minimum {} is above its maximum {}", format_rounded(range.min), format_rounded(range.max)),
        "swap them");
  }
  if (std::max(std::abs(range.min), std::abs(range.max)) > kLargestBound)
    throw usage_error("its bounds must be within 1e15");
  const bool has_whole_bounds = range.min == std::floor(range.min) && range.max == std::floor(range.max);
  if (range.type == Parameter::Type::integer && !has_whole_bounds)
    throw usage_error("the bounds of an integer must be whole");
  if (has_log_scale(range) && range.min <= 0) {
    throw usage_error(fmt::format("a log scale cannot start at {}", format_rounded(range.min)),
                      "start it above zero, as at 1e-6, or use a linear scale");
  }
}

void check_list(const Parameter& list) {
  if (list.values.empty()) throw usage_error("it has no values");
  if (list.values.size() > kMaxListedValues) throw usage_error("it has more than the limit of 1000 values");
  const bool is_discrete = list.type == Parameter::Type::discrete;
  if (!is_discrete && has_log_scale(list)) throw usage_error("categories have no scale");

  std::set<std::string> seen;
  for (const auto& value : list.values) {
    const auto meaning = is_discrete ? format_number(parse_number(value)) : value;
    if (!seen.insert(meaning).second) throw usage_error(fmt::format("it has the value '{}' twice", value));
    if (has_log_scale(list) && parse_number(value) <= 0)
      throw usage_error(fmt::format("a log scale cannot have {}", value));
  }
}

bool can_have_value(const Parameter& parent, const std::string& value) {
  if (parent.type == Parameter::Type::categorical) return contains(parent.values, value);
  const double number = parse_number(value);
  if (parent.is_range()) return number == std::floor(number) && number >= parent.min && number <= parent.max;
  return std::ranges::count(parent.values, number, parse_number) > 0;
}

void check_conditions(const Parameter& parent) {
  for (const auto& child : parent.children) {
    if (parent.type == Parameter::Type::real) throw usage_error("no parameter can depend on a continuous one");
    if (child.when.empty()) throw usage_error(fmt::format("{} does not say for which values it applies", child.name));
    for (const auto& value : child.when) {
      if (!can_have_value(parent, value))
        throw usage_error(fmt::format("{} applies for '{}', which is not one of its values", child.name, value));
    }
  }
}

// Two parameters can share a name if they never apply together. Returns the names of all.
std::set<std::string> check_names(const std::vector<Parameter>& siblings) {
  std::vector<std::set<std::string>> families;
  std::set<std::string> all;
  for (const auto& parameter : siblings) {
    const auto refuse = [](const std::string& name) {
      return usage_error(fmt::format("two parameters are called {}", name));
    };
    auto family = check_names(parameter.children);
    if (!family.insert(parameter.name).second) throw refuse(parameter.name);

    for (std::size_t earlier = 0; earlier < families.size(); ++earlier) {
      const auto& conditions = siblings[earlier].when;
      const bool can_meet =
          conditions.empty() || std::ranges::find_first_of(conditions, parameter.when) != conditions.end();
      const auto shared = std::ranges::find_first_of(family, families[earlier]);
      if (can_meet && shared != family.end()) throw refuse(*shared);
    }
    all.insert(family.begin(), family.end());
    families.push_back(std::move(family));
  }
  return all;
}

void check_what_needs_a_metric(const SearchSpec& search) {
  const auto refuse_if = [](bool is_asked, std::string_view what) {
    if (is_asked)
      throw usage_error(fmt::format("{} needs a metric", what), "give --minimize METRIC or --maximize METRIC");
  };
  refuse_if(search.algorithm == SearchSpec::Algorithm::bayesian, "a Bayesian search");
  refuse_if(search.stops_early, "early stopping");
}

void refuse_grid_over(const Parameter& range, const SearchSpec& search) {
  const bool is_sweep = search.algorithm == SearchSpec::Algorithm::unset;
  throw usage_error(
      fmt::format("a {} cannot cover {}, which is a continuous range", is_sweep ? "sweep" : "grid", range.name),
      is_sweep ? "list its values, give --minimize or --maximize METRIC, or use --algorithm random"
               : "list its values, or use a Bayesian or random search");
}

}  // namespace

SearchSpec::Algorithm SearchSpec::chosen_algorithm() const {
  if (algorithm != Algorithm::unset) return algorithm;
  return metric.empty() ? Algorithm::grid : Algorithm::bayesian;
}

const Strings& parameter_type_names() {
  static const Strings kNames{"double", "integer", "discrete", "categorical"};
  return kNames;
}

const Strings& scale_names() {
  static const Strings kNames{"none", "linear", "log", "reverse-log"};
  return kNames;
}

const Strings& algorithm_names() {
  static const Strings kNames{"", "bayesian", "random", "grid"};
  return kNames;
}

SearchSpec::Algorithm parse_algorithm(std::string_view name) {
  const auto& names = algorithm_names();
  const auto chosen = parse_choice(name, Strings(names.begin() + 1, names.end()));
  return static_cast<SearchSpec::Algorithm>(std::ranges::find(names, chosen) - names.begin());
}

Parameter parse_parameter(const std::string& text) {
  constexpr const char* kForms = "write it like lr=log:1e-5..1e-1, layers=1..8 or opt=adam,sgd";
  auto [name, values] = cut(text, "=");
  if (values.empty()) throw usage_error(fmt::format("'{}' has no values", text), kForms);

  Parameter parameter{.name = name};
  const auto scale = std::ranges::find(scale_names(), cut(values, ":").first);
  if (scale != scale_names().end() && contains(values, ":")) {
    parameter.scale = static_cast<Parameter::Scale>(scale - scale_names().begin());
    values = cut(values, ":").second;
  }

  const auto [low, high] = cut(values, "..");
  if (is_finite_number(low) && is_finite_number(high) && !high.starts_with('.')) {
    parameter.type = to_integer(low) && to_integer(high) ? Parameter::Type::integer : Parameter::Type::real;
    parameter.min = parse_number(low);
    parameter.max = parse_number(high);
  } else {
    // A path such as ../a has two dots too.
    const bool is_meant_as_range = contains(values, "..") && !contains(values, "/");
    if (is_meant_as_range) throw usage_error(fmt::format("'{}' is not a range of two numbers", values), kForms);
    parameter.values = split_values(values);
    if (contains(parameter.values, ""))
      throw usage_error(fmt::format("'{}' has an empty value", text), "is a shell variable unset?");
    const bool has_only_numbers = std::ranges::all_of(parameter.values, is_plain_number);
    parameter.type = has_only_numbers ? Parameter::Type::discrete : Parameter::Type::categorical;
  }
  check_parameter(parameter);
  return parameter;
}

std::vector<const Parameter*> all_parameters(const std::vector<Parameter>& parameters) {
  std::vector<const Parameter*> all;
  for (const auto& parameter : parameters) {
    all.push_back(&parameter);
    std::ranges::copy(all_parameters(parameter.children), std::back_inserter(all));
  }
  return all;
}

void check_parameter(const Parameter& parameter) {
  const auto& name = parameter.name;
  if (name.empty() || name.starts_with('-') || has_control(name) || name.find_first_of(" =") != std::string::npos) {
    throw usage_error(fmt::format("'{}' is not a parameter's name", printable(name)),
                      "leave out its dashes, and any space or =");
  }
  try {
    if (parameter.is_range()) check_range(parameter);
    if (!parameter.is_range()) check_list(parameter);
    check_conditions(parameter);
  } catch (const Error& error) {
    throw error.at("the parameter " + name);
  }
}

void check_search(const SearchSpec& search) {
  const auto parameters = all_parameters(search.parameters);
  if (parameters.empty()) throw usage_error("the search has no parameters", "add one, as in --param lr=log:1e-5..1e-1");
  if (parameters.size() > kMaxParameters) throw usage_error("the search has more than the limit of 100 parameters");
  for (const auto& parameter : search.parameters) {
    if (!parameter.when.empty())
      throw usage_error(fmt::format("{} has a `when`, but depends on no parameter", parameter.name));
  }
  for (const auto* parameter : parameters) {
    check_parameter(*parameter);
    const bool is_continuous = parameter->type == Parameter::Type::real && parameter->min < parameter->max;
    if (is_continuous && search.chosen_algorithm() == SearchSpec::Algorithm::grid) refuse_grid_over(*parameter, search);
  }
  check_names(search.parameters);

  if (search.metric.empty()) check_what_needs_a_metric(search);
  if (search.trials > 0 && search.max_failed_trials > search.trials) {
    throw usage_error(
        fmt::format("{} trials cannot fail, since there are only {}", search.max_failed_trials, search.trials));
  }
  if (!search.parameter_format.empty() && !contains(search.parameter_format, "{value}")) {
    throw usage_error("--param-format does not have {value}", "write it like '{name}={value}'");
  }
}

}  // namespace train
