#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "core/os/files.hpp"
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
};

// `store`, `file` and `text` must outlive the result.
Source source_in(Store& store, const Uri& uri, Entry entry);
Source source_of(const File& file, std::string name);
Source source_of(std::string_view text, std::string name);

// Whether the two are known to hold the same bytes. A remote file is never downloaded to find out.
bool has_same_content(const Source& a, const Source& b);

// Is told of each part that has been copied, from several threads at once.
using OnBytesCopied = std::function<void(std::uint64_t bytes)>;

// Copies in parallel parts. The file gets its name only if what was read is of one version, and matches the source's
// checksum.
void copy_file(const Source& from, Store& store, const std::string& path, const OnBytesCopied& on_copied = nullptr);

}  // namespace train
