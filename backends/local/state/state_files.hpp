#pragma once

#include <cstddef>

#include "core/base/time.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

// File operations for a folder that other processes change at any moment, on a disk that may fill up.
namespace train::local {

// A File that is not open if there is no such file. `flags` are those of open(2).
File open_if_present(const Path& path, int flags);
// Whether `path` still leads to the open `file`.
bool is_same_file(const File& file, const Path& path);
// By its last change. False if there is no such file.
bool is_older_than(const Path& path, Seconds age, Time now);
// Takes flock(2)'s LOCK_SH or LOCK_EX without waiting. False if that fails.
bool try_lock(const File& file, int kind);
// Creates a file of `size` zero bytes, which can be overwritten even when the disk is full.
void allocate_file(const Path& path, std::size_t size);
// Whether the disk that holds `path` has no room for even a small file.
bool is_disk_full(const Path& path);

}  // namespace train::local
