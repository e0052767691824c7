#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/storage/uri.hpp"

namespace train {

class BulkCopier;
class Grantor;

// An MD5 of the content; or, with a part size, of its parts' MD5s, as S3 keeps it.
struct Checksum {
  // Raw bytes. Empty if unknown.
  std::string digest;
  std::uint64_t part_size = 0;

  [[nodiscard]] bool is_known() const { return !digest.empty(); }
};

// A file or folder in a store.
struct Entry {
  // Relative to the folder that was listed, or else the base name.
  std::string name;
  std::uint64_t size = 0;
  // A listing may leave it out where `stat` would know it.
  Checksum checksum;
  // Changes when the content does.
  std::string version;
  // Whether a write that goes on now may not show in `version`, so that only a second reading can rule one out.
  bool is_recently_written = false;
  bool is_folder = false;
};

// A file that is being written. It appears under its name only at `finish`; destroying it earlier discards the parts.
class Upload {
 public:
  virtual ~Upload() = default;
  // Called from several threads, unless the store's Layout asks for the parts in order.
  virtual void put(std::size_t index, std::uint64_t offset, std::string_view bytes) = 0;
  // `md5` is that of the whole file. It may be empty if the store's Layout does not ask for it.
  virtual void finish(const std::string& md5) = 0;
};

// Thrown by an upload whose store has switched to another way of writing, and needs the file to be sent again.
class StartOver : public Error {
 public:
  using Error::Error;
};

// One bucket, container or share, or this machine's files. Safe to share between threads.
class Store {
 public:
  // How the store wants a file to be sent.
  struct Layout {
    std::uint64_t part_size = 8 * kMiB;
    bool in_order = false;
    bool needs_md5 = true;
  };

  virtual ~Store() = default;

  // Nothing if there is no such file.
  virtual std::optional<Entry> stat(const std::string& path) = 0;
  // Everything as it is stored, with folder markers and unfinished files: list_folder_at sorts those out. A recursive
  // listing need not have the folders. A folder that does not exist is empty.
  virtual void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) = 0;
  // Whether the store itself keeps a folder at `path`, as most object stores do not.
  virtual bool has_folder(const std::string& path);
  // Exactly `size` bytes, which are at most 8 MiB. Throws if the file is no longer of `version`.
  virtual std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                           std::size_t size) = 0;

  // Throws if no file can be called `path` here. It sends no request.
  virtual void check_path(const std::string& path) const;
  [[nodiscard]] virtual Layout layout(std::uint64_t size) const = 0;
  // Writes a file of at most one part.
  virtual void write(const std::string& path, std::string_view bytes, const std::string& md5);
  // Starts to write a file in parts. `md5` is empty unless it is known beforehand.
  virtual std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t size, const std::string& md5) = 0;

  // Creates an Azure container or share that is missing. Buckets are never created.
  virtual void create() {}
  // A presigned URL that reads the file for a week, with no login.
  virtual std::string presigned_url(const std::string& path);
  // For a store that can give a replica expiring access to one folder. Null for any other.
  virtual Grantor* grantor() { return nullptr; }
  // For a store that moves many files at once much faster than one by one. Null for any other.
  virtual BulkCopier* bulk_copier() { return nullptr; }
};

// Like `stat`, for a path that is about to be written, so a refusal counts as no file: the user may have permission to
// write but not to read, and S3 refuses to say that a file is missing to those who may not list.
std::optional<Entry> stat_before_writing(Store& store, const std::string& path);

// The smallest multiple of 8 MiB that cuts `size` into at most `max_parts`.
std::uint64_t part_size_for(std::uint64_t size, std::uint64_t max_parts);
// `size` must not be 0.
std::size_t part_count(std::uint64_t size, std::uint64_t part_size);

// An object store has no folders, only names that share a prefix: "" for the root, and otherwise "FOLDER/".
std::string folder_prefix(const std::string& folder);
// What follows that prefix in a name from the listing.
std::string name_after_prefix(const std::string& name, const std::string& prefix);
// Throws if an object's name is too long. `length` is in `unit`, which differs between the services.
void check_object_name_length(std::size_t length, std::string_view unit);

Error changed_file_error(const std::string& name, ErrorKind kind);

// Runs an upload's clean-up after a failure or a signal. Its own failure is ignored, since it would hide the first.
void try_to_clean_up(const std::function<void()>& action);
// A temporary name beside `path`, for stores that have no other place for an unfinished file.
std::string partial_name(const std::string& path);
bool is_partial_name(std::string_view name);

}  // namespace train
