#include "core/storage/copier.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "core/os/parallel.hpp"
#include "core/storage/batch_copy.hpp"
#include "core/storage/copy_file.hpp"

namespace train {
namespace {

// Many small files at once, fewer medium ones, and a large one alone but in parts: each way within the same memory.
std::size_t files_at_once(std::uint64_t file_size) {
  if (file_size <= kMiB) return 12;
  if (file_size <= 8 * kMiB) return 4;
  return 1;
}

class Copier {
 public:
  Copier(Stores& stores, Uri source, Uri target, const OnCopyProgress& on_progress)
      : source_store_(stores.open(source)),
        target_store_(stores.open(target)),
        source_(std::move(source)),
        target_(std::move(target)),
        on_progress_(on_progress) {}

  CopyProgress run(const std::vector<CopyTask>& tasks) {
    const bool moves_batches = source_store_.bulk_copier() || target_store_.bulk_copier();
    std::vector<const CopyTask*> batched;
    std::map<std::size_t, std::vector<const CopyTask*>> groups_by_threads;
    for (const auto& task : tasks) {
      auto& group = moves_batches && fits_in_batch(task) ? batched : groups_by_threads[files_at_once(task.source.size)];
      group.push_back(&task);
      progress_.total_bytes += task.source.size;
    }
    progress_.total_files = tasks.size();

    copy_in_batches({source_store_, source_}, {target_store_, target_}, batched,
                    [&](const CopyProgress& step) { add_progress(step); });
    for (const auto& [threads, group] : groups_by_threads) copy_group(group, threads);
    return progress_;
  }

 private:
  void copy_group(const std::vector<const CopyTask*>& group, std::size_t threads) {
    run_in_parallel(group.size(), threads, [&](std::size_t index) { copy(*group[index]); });
  }

  void copy(const CopyTask& task) {
    const CopyProgress skipped{.skipped_bytes = task.source.size, .skipped_files = 1};
    if (task.is_already_there) {
      add_progress(skipped);
      return;
    }

    const auto source = source_with_version(source_store_, source_.child(task.relative_path), task.source);
    const auto target = target_.child(task.relative_path);
    if (task.existing && has_same_content(source, source_in(target_store_, target, *task.existing))) {
      add_progress(skipped);
      return;
    }

    copy_file(source, target_store_, target.path, [&](std::uint64_t bytes) { add_progress({.copied_bytes = bytes}); });
    add_progress({.copied_files = 1});
  }

  void add_progress(const CopyProgress& step) {
    const std::scoped_lock lock(mutex_);
    progress_.copied_bytes += step.copied_bytes;
    progress_.copied_files += step.copied_files;
    progress_.skipped_bytes += step.skipped_bytes;
    progress_.skipped_files += step.skipped_files;
    on_progress_(progress_);
  }

  Store& source_store_;
  Store& target_store_;
  Uri source_;
  Uri target_;
  const OnCopyProgress& on_progress_;
  std::mutex mutex_;
  CopyProgress progress_;
};

}  // namespace

bool target_is_up_to_date(Stores& stores, const Uri& source, const Uri& target, const CopyTask& task) {
  if (!task.existing) return false;
  return has_same_content(source_in(stores.open(source), source.child(task.relative_path), task.source),
                          source_in(stores.open(target), target.child(task.relative_path), *task.existing));
}

CopyProgress run_copy_tasks(Stores& stores, const Uri& source, const Uri& target, const std::vector<CopyTask>& tasks,
                            const OnCopyProgress& on_progress) {
  return Copier(stores, source, target, on_progress).run(tasks);
}

}  // namespace train
