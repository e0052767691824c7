#include "core/storage/copier.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "core/os/parallel.hpp"
#include "core/storage/copy_file.hpp"

namespace train {
namespace {

// Without a version, nothing would show that the file was replaced between two reads. A share's listing gives none.
Source source_with_version(Store& store, const Uri& uri, const Entry& listed) {
  if (!listed.version.empty()) return source_in(store, uri, listed);

  const auto current = store.stat(uri.path);
  if (!current) throw changed_file_error(uri.text(), ErrorKind::rejected);
  auto source = source_in(store, uri, *current);
  // That reply had the store's best checksum too.
  source.ask_checksum = nullptr;
  return source;
}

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
    std::map<std::size_t, std::vector<const CopyTask*>> batches_by_threads;
    for (const auto& task : tasks) {
      batches_by_threads[files_at_once(task.source.size)].push_back(&task);
      progress_.total_bytes += task.source.size;
    }
    progress_.total_files = tasks.size();

    for (const auto& [threads, batch] : batches_by_threads) copy_batch(batch, threads);
    return progress_;
  }

 private:
  void copy_batch(const std::vector<const CopyTask*>& batch, std::size_t threads) {
    run_in_parallel(batch.size(), threads, [&](std::size_t index) { copy(*batch[index]); });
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
