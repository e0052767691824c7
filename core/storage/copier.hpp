#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/storage/stores.hpp"

namespace train {

struct CopyProgress {
  std::uint64_t total_bytes = 0;
  std::uint64_t copied_bytes = 0;
  std::uint64_t skipped_bytes = 0;
  std::size_t total_files = 0;
  std::size_t copied_files = 0;
  std::size_t skipped_files = 0;
};

// Called from one thread at a time.
using OnCopyProgress = std::function<void(const CopyProgress&)>;

struct CopyTask {
  // Relative to both the source and the target. Empty if those name the file itself.
  std::string relative_path;
  Entry source;
  // What the target has under that name now.
  std::optional<Entry> existing;
  // Whether it is settled that there is nothing to write.
  bool is_already_there = false;
};

// Whether the target has the task's content already.
bool target_is_up_to_date(Stores& stores, const Uri& source, const Uri& target, const CopyTask& task);

// Does the tasks in parallel, and skips those whose target is up to date. It stops at the first error.
CopyProgress run_copy_tasks(Stores& stores, const Uri& source, const Uri& target, const std::vector<CopyTask>& tasks,
                            const OnCopyProgress& on_progress);

}  // namespace train
