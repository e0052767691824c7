#pragma once

#include <string>
#include <vector>

#include "core/base/text.hpp"
#include "core/storage/store.hpp"

namespace train {

// A small file, read whole.
struct LoadedFile {
  // Relative to the folder that is copied.
  std::string name;
  std::string bytes;
  // Raw bytes.
  std::string md5;
};

// What a copy must know of the folder that it writes to.
struct FolderSurvey {
  // In the folder and its subfolders.
  std::vector<Entry> files;
  // The names of symbolic links that lead to a folder outside it.
  Strings links_out;
};

// The further abilities of a store that is reached through a program beside its files, as a cluster's volume is.
// It stores no checksums, but computes them there, and so verifies each read and write itself.
// Names are relative to `folder`. Safe to share between threads.
class BulkCopier {
 public:
  virtual ~BulkCopier() = default;

  // Called before the first request, it saves starting the program twice: by default that may only read.
  virtual void expect_writes() = 0;
  // Ends the program. A later request starts another.
  virtual void release() = 0;

  // Leaves out what it may not read.
  virtual FolderSurvey survey(const std::string& folder) = 0;
  // In the form that `part_size` asks for. Unknown if the file cannot be read.
  virtual Checksum checksum(const std::string& path, std::uint64_t size, std::uint64_t part_size) = 0;
  // One plain MD5 for each name, which is unknown if a file cannot be read.
  virtual std::vector<Checksum> checksums(const std::string& folder, const Strings& names) = 0;
  // Throws if a file is no longer of its entry's size and version.
  virtual std::vector<LoadedFile> read_files(const std::string& folder, const std::vector<Entry>& files) = 0;
  // A file gets its name only when it is whole and verified.
  virtual void write_files(const std::string& folder, const std::vector<LoadedFile>& files) = 0;
};

// These do nothing for a store with no BulkCopier.
inline void expect_writes(Store& store) {
  if (auto* bulk = store.bulk_copier()) bulk->expect_writes();
}
inline void release_volume(Store& store) {
  if (auto* bulk = store.bulk_copier()) bulk->release();
}

}  // namespace train
