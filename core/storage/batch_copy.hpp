#pragma once

#include <vector>

#include "core/storage/copier.hpp"

// Copying small files many at a time, where one side or both have a BulkCopier.
namespace train {

struct FolderInStore {
  Store& store;
  const Uri& uri;
};

bool fits_in_batch(const CopyTask& task);

// Skips the files that are there already. `on_step` is told, from several threads, what each batch has added.
void copy_in_batches(const FolderInStore& source, const FolderInStore& target,
                     const std::vector<const CopyTask*>& tasks, const OnCopyProgress& on_step);

}  // namespace train
