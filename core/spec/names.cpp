#include "core/spec/names.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/os/paths.hpp"

namespace train {

void check_job_name(std::string_view name) {
  if (trim(name).empty()) throw usage_error("the job name is empty", "is a shell variable unset?");
  if (has_control(name)) throw usage_error(fmt::format("the job name '{}' is not printable text", printable(name)));
  if (character_count(name) > 128) throw usage_error("the job name is longer than the limit of 128 characters");
}

void check_variable_name(std::string_view name) {
  if (name.empty() || is_digit(name.front()) || !only_alnum_or(name, "_")) {
    throw usage_error(fmt::format("'{}' is not a variable name", name), "use letters, digits and _");
  }
}

void check_label(std::string_view key, std::string_view value) {
  const auto valid = [](std::string_view text) {
    return text.size() <= 63 && only_alnum_or(text, "_-") && lower(text) == text;
  };
  if (key.empty() || !is_alpha(key.front()) || !valid(key) || !valid(value)) {
    throw usage_error(fmt::format("the label '{}={}' is not valid", key, value),
                      "use up to 63 lower-case letters, digits, _ and -, and start the key with a letter");
  }
}

// Python would refuse a file path too, but only after the job had queued and pulled its image.
void check_module_name(const std::string& name) {
  if (name.ends_with(".py") || contains(name, "/")) {
    auto dotted = replace_all(normal_path(name), "/", ".");
    if (dotted.ends_with(".py")) dotted.resize(dotted.size() - 3);
    throw usage_error(fmt::format("--module-name '{}' is a file path, not a module", name),
                      "try --module-name " + dotted);
  }
  if (contains(split(name, "."), "") || contains(name, " ") || name.starts_with('-')) {
    throw usage_error(fmt::format("--module-name '{}' is not a Python module", name), "write it like trainer.task");
  }
}

std::string dns_name(std::string_view name, std::size_t longest) {
  std::string label;
  for (const char c : lower(name)) label += is_alnum(c) ? c : '-';
  if (label == name && is_alpha(label[0]) && !label.ends_with('-') && label.size() <= longest) return label;

  auto words = split(label, "-");
  std::erase(words, "");
  if (words.empty() || !is_alpha(words[0][0])) words.insert(words.begin(), "job");
  constexpr std::size_t kHashDigits = 6;
  return trim_trailing(join(words, "-").substr(0, longest - kHashDigits - 1), '-') + "-" +
         sha256_hex(name).substr(0, kHashDigits);
}

}  // namespace train
