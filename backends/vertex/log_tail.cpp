#include "backends/vertex/log_tail.hpp"

#include <algorithm>
#include <utility>

#include "backends/vertex/pools.hpp"
#include "core/backend/line_joiner.hpp"
#include "core/http/paging.hpp"

namespace train::vertex {

TailSearch::TailSearch(EntryQuery query, const Strings& tasks, int lines_per_task) : query_(std::move(query)) {
  query_.newest_first = true;
  for (const auto& task : tasks) lines_missing_[task] = lines_per_task;
}

void TailSearch::run(LogApi& api) {
  // Vertex's own messages are few and mostly early. They are not worth a long search, unless they alone are wanted.
  constexpr int kMaxRequestsForServiceLines = 3;
  const bool wants_replicas = lines_missing_.size() > 1;

  PageGuard pages("the logs");
  for (int requests = 1;; ++requests) {
    const auto unfinished_before = unfinished_tasks();
    auto page = api.fetch(query_);
    const auto oldest = page.entries.empty() ? std::nullopt : page.entries.back().time;
    for (auto& entry : page.entries) keep(std::move(entry));
    if (page.next_token.empty()) return;
    if (!complete_after_) complete_after_ = oldest;

    // A search that has found no entry yet does not know where the log ends, even if it wants no lines.
    const auto unfinished = unfinished_tasks();
    if (unfinished.empty() && complete_after_) return;
    const bool lacks_only_service_lines = wants_replicas && unfinished == Strings{kServiceTask};
    if (lacks_only_service_lines && requests >= kMaxRequestsForServiceLines) return;

    if (unfinished == unfinished_before) {
      query_.page_token = pages.next(page.next_token);
      continue;
    }
    query_.tasks = unfinished;
    query_.until = oldest;
    query_.page_token.clear();
    pages = PageGuard("the logs");
  }
}

std::vector<LogEntry> TailSearch::take_entries() {
  std::ranges::reverse(entries_);
  return std::exchange(entries_, {});
}

void TailSearch::keep(LogEntry entry) {
  const bool is_new = ids_.insert(entry.id).second;
  if (!is_new) return;

  const auto missing = lines_missing_.find(entry.task);
  if (missing != lines_missing_.end())
    missing->second -= std::ssize(entry.lines) - std::ranges::count_if(entry.lines, ends_in_soft_break);
  entries_.push_back(std::move(entry));
}

Strings TailSearch::unfinished_tasks() const {
  Strings tasks;
  for (const auto& [task, lines] : lines_missing_) {
    if (lines > 0) tasks.push_back(task);
  }
  return tasks;
}

}  // namespace train::vertex
