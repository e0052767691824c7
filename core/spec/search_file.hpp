#pragma once

#include "core/document/fields.hpp"
#include "core/spec/search_spec.hpp"

// The key `search` of a job file.
namespace train {

Value write_search(const SearchSpec& search);
SearchSpec read_search(const Field& map);

// Checks the parameter, and blames `field` for what is wrong with it.
Parameter checked_parameter(Parameter parameter, const Field& field);

}  // namespace train
