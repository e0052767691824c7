#include "core/base/reporter.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {

void Notices::note(std::string message) { add(Kind::note, std::move(message)); }
void Notices::warn(std::string message) { add(Kind::warning, std::move(message)); }
void Notices::ignored(std::string message) { add(Kind::ignored, std::move(message)); }

void Notices::add(Kind kind, std::string message) {
  std::pair entry{kind, std::move(message)};
  if (std::ranges::find(entries_, entry) == entries_.end()) entries_.push_back(std::move(entry));
}

void Notices::flush(Reporter& reporter, bool strict) {
  Strings refusals;
  for (const auto& [kind, message] : std::exchange(entries_, {})) {
    if (kind == Kind::note) {
      reporter.note(message);
    } else if (kind == Kind::ignored && strict) {
      refusals.push_back(message);
    } else {
      reporter.warn(message);
    }
  }
  if (!refusals.empty()) throw usage_error(join(refusals, "; "), "remove that setting, or run without --strict");
}

void Notices::add_all(const Notices& others) {
  for (const auto& [kind, message] : others.entries_) add(kind, message);
}

}  // namespace train
