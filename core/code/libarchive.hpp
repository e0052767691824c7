#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <memory>

// libarchive's objects, each freed by its owner.
namespace train {

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;
using EntryHandle = std::unique_ptr<archive_entry, decltype(&archive_entry_free)>;

inline ArchiveHandle new_archive_reader() { return {archive_read_new(), archive_read_free}; }
inline ArchiveHandle new_archive_writer() { return {archive_write_new(), archive_write_free}; }
inline EntryHandle new_archive_entry() { return {archive_entry_new(), archive_entry_free}; }

}  // namespace train
