#include "core/storage/batch_copy.hpp"

#include <algorithm>
#include <utility>

#include "core/os/parallel.hpp"
#include "core/storage/bulk_copier.hpp"
#include "core/storage/copy_file.hpp"

namespace train {
namespace {

using Batch = std::vector<const CopyTask*>;

constexpr std::size_t kBatchesAtOnce = 3;

std::vector<Batch> cut_into_batches(const Batch& tasks) {
  constexpr std::uint64_t kMaxBytes = 4 * kMiB;
  constexpr std::size_t kMaxFiles = 500;
  // The names become the arguments of one command.
  constexpr std::size_t kMaxNameBytes = 64 * kKiB;

  std::vector<Batch> batches;
  std::uint64_t bytes = 0;
  std::size_t name_bytes = 0;
  for (const auto* task : tasks) {
    if (batches.empty() || batches.back().size() == kMaxFiles || bytes >= kMaxBytes || name_bytes >= kMaxNameBytes) {
      batches.emplace_back();
      bytes = 0;
      name_bytes = 0;
    }
    batches.back().push_back(task);
    bytes += task->source.size;
    name_bytes += task->relative_path.size();
  }
  return batches;
}

// For the side that has no BulkCopier, and so needs a request for each file.
void for_each_file(const FolderInStore& side, std::size_t count, const std::function<void(std::size_t)>& task) {
  const std::size_t threads = side.uri.kind == Uri::Kind::local ? 1 : 4;
  run_in_parallel(count, threads, task);
}

// Sources for `files`, whose checksums are all computed in one request if the store can do that.
std::vector<Source> sources_to_compare(const FolderInStore& side, const Strings& names, std::vector<Entry> files) {
  auto* bulk = side.store.bulk_copier();
  const auto checksums = bulk ? bulk->checksums(side.uri.path, names) : std::vector<Checksum>();

  std::vector<Source> sources;
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (bulk) files[index].checksum = checksums[index];
    sources.push_back(source_in(side.store, side.uri.child(names[index]), std::move(files[index])));
  }
  return sources;
}

// The tasks whose target does not have the content yet.
Batch outdated_tasks(const FolderInStore& source, const FolderInStore& target, const Batch& batch) {
  Batch outdated;
  Batch candidates;
  Strings names;
  std::vector<Entry> source_files;
  std::vector<Entry> target_files;
  for (const auto* task : batch) {
    const auto& existing = task->existing;
    if (!existing || existing->size != task->source.size) {
      outdated.push_back(task);
      continue;
    }
    candidates.push_back(task);
    names.push_back(task->relative_path);
    source_files.push_back(task->source);
    target_files.push_back(*existing);
  }

  const auto from = sources_to_compare(source, names, std::move(source_files));
  const auto to = sources_to_compare(target, names, std::move(target_files));
  // Not bool, because threads write to neighbours.
  std::vector<char> is_same(candidates.size());
  for_each_file(source.store.bulk_copier() ? target : source, candidates.size(), [&](std::size_t index) {
    is_same[index] = static_cast<char>(has_same_content(from[index], to[index]));
  });
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (is_same[index] == 0) outdated.push_back(candidates[index]);
  }
  return outdated;
}

std::vector<LoadedFile> read_batch(const FolderInStore& source, const Batch& batch) {
  if (auto* bulk = source.store.bulk_copier()) {
    std::vector<Entry> entries;
    for (const auto* task : batch) {
      entries.push_back(task->source);
      entries.back().name = task->relative_path;
    }
    return bulk->read_files(source.uri.path, entries);
  }

  std::vector<LoadedFile> files(batch.size());
  for_each_file(source, batch.size(), [&](std::size_t index) {
    const auto& task = *batch[index];
    files[index] = load_file(source_with_version(source.store, source.uri.child(task.relative_path), task.source));
    files[index].name = task.relative_path;
  });
  return files;
}

void write_batch(const FolderInStore& target, const std::vector<LoadedFile>& files) {
  if (auto* bulk = target.store.bulk_copier()) {
    bulk->write_files(target.uri.path, files);
    return;
  }

  for_each_file(target, files.size(), [&](std::size_t index) {
    const auto& file = files[index];
    const auto path = target.uri.child(file.name).path;
    try {
      target.store.write(path, file.bytes, file.md5);
    } catch (const StartOver&) {
      target.store.write(path, file.bytes, file.md5);
    }
  });
}

CopyProgress copy_batch(const FolderInStore& source, const FolderInStore& target, const Batch& batch) {
  const auto outdated = outdated_tasks(source, target, batch);
  if (!outdated.empty()) write_batch(target, read_batch(source, outdated));

  CopyProgress step{.copied_files = outdated.size(), .skipped_files = batch.size() - outdated.size()};
  for (const auto* task : outdated) step.copied_bytes += task->source.size;
  for (const auto* task : batch) step.skipped_bytes += task->source.size;
  step.skipped_bytes -= step.copied_bytes;
  return step;
}

}  // namespace

bool fits_in_batch(const CopyTask& task) {
  return task.source.size <= kMiB && !task.relative_path.empty() && !task.is_already_there;
}

void copy_in_batches(const FolderInStore& source, const FolderInStore& target,
                     const std::vector<const CopyTask*>& tasks, const OnCopyProgress& on_step) {
  const auto batches = cut_into_batches(tasks);
  run_in_parallel(batches.size(), kBatchesAtOnce,
                  [&](std::size_t index) { on_step(copy_batch(source, target, batches[index])); });
}

}  // namespace train
