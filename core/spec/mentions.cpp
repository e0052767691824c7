#include "core/spec/mentions.hpp"

#include <algorithm>

namespace train {

bool mentions_path(const JobSpec& spec, const std::string& path) {
  Strings texts{spec.code.setup};
  for (const auto& [name, value] : spec.env) texts.push_back(value);
  for (const auto& [kind, role] : spec.roles) {
    append(texts, program_of(spec, kind).words);
    append(texts, args_of(spec, kind));
    for (const auto& [name, value] : role.env) texts.push_back(value);
  }
  return std::ranges::any_of(texts, [&](const std::string& text) { return contains(text, path); });
}

}  // namespace train
