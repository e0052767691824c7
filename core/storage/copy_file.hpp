#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/os/files.hpp"
#include "core/storage/bulk_copier.hpp"
#include "core/storage/store.hpp"

namespace train {

// A file to be read in parts.
struct Source {
  // For messages.
  std::string name;
  Entry entry;
  // Cheap to read twice.
  bool is_local = false;
  std::function<std::string(std::uint64_t offset, std::size_t size)> read;
  // The store's best checksum, which costs a request. Null if the file is in no store.
  std::function<Checksum()> ask_checksum = nullptr;
  // Has the store compute a checksum of this form, which takes long for a large file. Null if it cannot.
  std::function<Checksum(std::uint64_t part_size)> compute_checksum = nullptr;
};

// `store`, `file` and `text` must outlive the result.
Source source_in(Store& store, const Uri& uri, Entry entry);
// Without a version, nothing would show that the file was replaced between two reads. A share's listing gives none.
Source source_with_version(Store& store, const Uri& uri, const Entry& listed);
Source source_of(const File& file, std::string name);
Source source_of(std::string_view text, std::string name);

// Whether the two are known to hold the same bytes. A remote file is never downloaded to find out.
bool has_same_content(const Source& a, const Source& b);

// All of a small file, checked as copy_file would. The result has no name.
LoadedFile load_file(const Source& from);

// Is told of each part that has been copied, from several threads at once.
using OnBytesCopied = std::function<void(std::uint64_t bytes)>;

// Copies in parallel parts. The file gets its name only if what was read is of one version, and matches the source's
// checksum.
void copy_file(const Source& from, Store& store, const std::string& path, const OnBytesCopied& on_copied = nullptr);

}  // namespace train
