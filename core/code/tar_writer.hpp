#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>

#include "core/base/digest.hpp"
#include "core/code/archive.hpp"
#include "core/code/libarchive.hpp"

namespace train {

// Without an owner or a real time, so that equal files give equal bytes.
EntryHandle make_entry(const std::string& name, const CodeFile& file);

// Writes an Archive, file by file.
class TarWriter {
 public:
  TarWriter();
  TarWriter(const TarWriter&) = delete;
  TarWriter& operator=(const TarWriter&) = delete;

  // `write` must then be given `file.size` bytes in all.
  void begin(const std::string& name, const CodeFile& file);
  void write(std::string_view bytes);
  Archive finish();

 private:
  static la_ssize_t on_output(archive*, void* self, const void* data, std::size_t size);
  void check(la_ssize_t result) const;

  std::shared_ptr<const File> output_ = std::make_shared<const File>(File::temporary());
  Hasher hasher_{Hasher::Algorithm::sha256};
  std::exception_ptr failure_;
  // Last, because freeing it may still call on_output.
  ArchiveHandle tar_ = new_archive_writer();
};

}  // namespace train
