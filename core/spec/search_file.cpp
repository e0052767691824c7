#include "core/spec/search_file.hpp"

#include <algorithm>
#include <limits>

#include "core/base/number.hpp"

namespace train {
namespace {

template <typename Enum>
Enum read_choice(const Field& field, const Strings& names) {
  return static_cast<Enum>(field.choice_index(names));
}

List write_parameters(const std::vector<Parameter>& parameters) {
  List items;
  for (const auto& parameter : parameters) {
    Value out =
        Map{{"name", parameter.name}, {"type", parameter_type_names().at(static_cast<std::size_t>(parameter.type))}};
    out.set_unless_empty("when", parameter.when);
    if (parameter.is_range()) {
      out.set("min", Value::scalar(Value::Type::number, format_number(parameter.min)));
      out.set("max", Value::scalar(Value::Type::number, format_number(parameter.max)));
    }
    out.set_unless_empty("values", parameter.values);
    if (parameter.scale != Parameter::Scale::none)
      out.set("scale", scale_names().at(static_cast<std::size_t>(parameter.scale)));
    out.set_unless_empty("params", write_parameters(parameter.children));
    items.push_back(std::move(out));
  }
  return items;
}

// Text as --param takes it, or a map.
Parameter read_parameter(const Field& item) {
  if (!item.value().is_map()) return item.parsed(parse_parameter);

  const Fields fields(item, {"name", "type", "min", "max", "values", "scale", "when", "params"});
  Parameter parameter{.name = fields.required("name").text(),
                      .type = read_choice<Parameter::Type>(fields.required("type"), parameter_type_names())};
  if (parameter.is_range()) {
    parameter.min = fields.required("min").parsed(parse_number);
    parameter.max = fields.required("max").parsed(parse_number);
  } else {
    parameter.values = fields.required("values").texts();
  }
  if (const auto field = fields["scale"]) parameter.scale = read_choice<Parameter::Scale>(*field, scale_names());
  if (const auto field = fields["when"]) parameter.when = field->texts();
  if (const auto field = fields["params"]) {
    for (const auto& child : field->items()) parameter.children.push_back(read_parameter(child));
  }
  for (const auto& field : fields.unread()) throw field.error("a parameter of this type does not have that key");
  return checked_parameter(std::move(parameter), item);
}

}  // namespace

Value write_search(const SearchSpec& search) {
  Value out = Map{{"params", write_parameters(search.parameters)}};
  out.set_unless_empty(search.minimizes ? "minimize" : "maximize", search.metric);
  if (search.takes_best_report) out.set("report", "best");
  out.set_unless_empty("algorithm", algorithm_names().at(static_cast<std::size_t>(search.algorithm)));
  if (search.trials > 0) out.set("trials", search.trials);
  if (search.parallel > 0) out.set("parallel", search.parallel);
  if (search.max_failed_trials > 0) out.set("maxFailedTrials", search.max_failed_trials);
  if (search.seed) out.set("seed", *search.seed);
  out.set_unless_empty("earlyStopping", search.stops_early);
  out.set_unless_empty("paramFormat", search.parameter_format);
  out.set_unless_empty("resume", search.resumes);
  out.set_unless_empty("hypertune", search.uses_hypertune);
  return out;
}

SearchSpec read_search(const Field& map) {
  const Fields fields(map, {"params", "minimize", "maximize", "report", "algorithm", "trials", "parallel",
                            "maxFailedTrials", "seed", "earlyStopping", "paramFormat", "resume", "hypertune"});
  SearchSpec search;
  for (const auto& item : fields.required("params").items()) search.parameters.push_back(read_parameter(item));

  search.minimizes = fields["minimize"].has_value();
  if (search.minimizes && fields["maximize"]) throw map.error("give either minimize or maximize");
  fields.read(search.minimizes ? "minimize" : "maximize", search.metric);
  if (const auto field = fields["report"]) search.takes_best_report = field->choice({"last", "best"}) == "best";
  if (const auto field = fields["algorithm"]) search.algorithm = field->parsed(parse_algorithm);
  if (const auto field = fields["trials"]) search.trials = field->integer(1, kMaxTrials);
  if (const auto field = fields["parallel"]) search.parallel = field->integer(1, kMaxTrials);
  if (const auto field = fields["maxFailedTrials"]) search.max_failed_trials = field->integer(0, kMaxTrials);
  if (const auto field = fields["seed"]) search.seed = field->integer(0, std::numeric_limits<int>::max());
  fields.read("earlyStopping", search.stops_early);
  fields.read("paramFormat", search.parameter_format);
  fields.read("resume", search.resumes);
  fields.read("hypertune", search.uses_hypertune);
  return search;
}

Parameter checked_parameter(Parameter parameter, const Field& field) {
  try {
    check_parameter(parameter);
  } catch (const Error& error) {
    throw error.at(field.without_key().location());
  }
  return parameter;
}

}  // namespace train
