#include "core/base/reporter.hpp"

#include <set>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {

void Notices::note(std::string message) { add({Kind::note, std::move(message)}); }
void Notices::warn(std::string message) { add({Kind::warning, std::move(message)}); }
void Notices::ignored(std::string message) { add({Kind::ignored, std::move(message)}); }

void Notices::add_all(const Notices& others) {
  for (const auto& entry : others.entries_) add(entry);
}

void Notices::flush(Reporter& reporter, bool strict) {
  const auto entries = std::exchange(entries_, {});
  std::set<std::pair<Kind, std::string_view>> reported;
  Strings errors;
  for (const auto& [kind, message] : entries) {
    const bool is_new = reported.emplace(kind, message).second;
    if (!is_new) continue;

    if (kind == Kind::note) {
      reporter.note(message);
    } else if (kind == Kind::ignored && strict) {
      errors.push_back(message);
    } else {
      reporter.warn(message);
    }
  }
  if (!errors.empty()) throw usage_error(join(errors, "; "), "remove that setting, or run without --strict");
}

void Notices::add(Entry entry) { entries_.push_back(std::move(entry)); }

}  // namespace train
