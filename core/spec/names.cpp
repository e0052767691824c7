#include "core/spec/names.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/base/key_like.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

constexpr std::size_t kMaxJobNameCharacters = 128;
constexpr std::size_t kMaxLabelLength = 63;
constexpr std::size_t kNameHashDigits = 6;

bool is_label_text(std::string_view text, std::string_view punctuation) {
  return text.size() <= kMaxLabelLength && only_alnum_or(text, punctuation) && lower(text) == text;
}

bool starts_with_letter(std::string_view text) { return !text.empty() && is_alpha(text.front()); }

// "trainer.task" for "./trainer/task.py".
std::string module_of_path(const std::string& path) {
  constexpr std::string_view kExtension = ".py";
  auto module = replace_all(normal_path(path), "/", ".");
  if (module.ends_with(kExtension)) module.resize(module.size() - kExtension.size());
  return module;
}

}  // namespace

void check_job_name(std::string_view name) {
  if (trim(name).empty()) throw usage_error("the job name is empty", "is a shell variable unset?");
  if (has_control(name)) throw usage_error(fmt::format("the job name '{}' is not printable text", printable(name)));
  if (character_count(name) > kMaxJobNameCharacters) {
    throw usage_error(fmt::format("the job name is longer than the limit of {} characters", kMaxJobNameCharacters));
  }
}

bool is_variable_name(std::string_view name) {
  return !name.empty() && !is_digit(name.front()) && only_alnum_or(name, "_");
}

void check_variable_name(std::string_view name) {
  if (is_variable_name(name)) return;

  // A value that was given without a name is cut at its own "=", which base64 and URLs have.
  const bool may_be_value = may_be_key(name) || name.find_first_of("+/:@{") != std::string_view::npos;
  if (may_be_value) {
    throw usage_error("expected a variable name, and found what may be a value",
                      "use letters, digits and _, as in NAME=VALUE");
  }
  throw usage_error(fmt::format("'{}' is not a variable name", name), "use letters, digits and _");
}

void check_label(std::string_view key, std::string_view value) {
  if (!starts_with_letter(key) || !is_label_text(key, "_-") || !is_label_text(value, "_-.")) {
    throw usage_error(fmt::format("the label '{}={}' is not valid", key, value),
                      "use up to 63 lower-case letters, digits, _ and - (a value may also have dots), and start the "
                      "key with a letter");
  }
}

// Python would refuse a file path too, but only after the job had queued and pulled its image.
void check_module_name(const std::string& name) {
  if (name.ends_with(".py") || contains(name, "/")) {
    throw usage_error(fmt::format("--module-name '{}' is a file path, not a module", name),
                      "try --module-name " + module_of_path(name));
  }

  const bool has_empty_part = contains(split(name, "."), "");
  if (has_empty_part || contains(name, " ") || name.starts_with('-')) {
    throw usage_error(fmt::format("--module-name '{}' is not a Python module", name), "write it like trainer.task");
  }
}

std::string dns_name(std::string_view name, std::size_t max_length) {
  std::string label;
  for (const char c : lower(name)) label += is_alnum(c) ? c : '-';
  const bool is_valid = starts_with_letter(label) && !label.ends_with('-') && label.size() <= max_length;
  if (is_valid && label == name) return label;

  auto words = split(label, "-");
  std::erase(words, "");
  if (words.empty() || !starts_with_letter(words[0])) words.insert(words.begin(), "job");

  const auto suffix = "-" + sha256_hex(name).substr(0, kNameHashDigits);
  const auto stem = join(words, "-").substr(0, max_length - suffix.size());
  return trim_trailing(stem, '-') + suffix;
}

}  // namespace train
