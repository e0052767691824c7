#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/storage/uri.hpp"

namespace train {

// An MD5 of the content; or, with a part size, of its parts' MD5s, as S3 keeps it.
struct Checksum {
  // Raw. Empty if unknown.
  std::string digest;
  std::uint64_t part_size = 0;
};

struct Entry {
  // Below the folder that was listed, or the base name.
  std::string name;
  std::uint64_t size = 0;
  // A listing may leave it out where `stat` would know it.
  Checksum checksum;
  // Changes when the content does.
  std::string version;
  bool is_folder = false;
};

// A file on its way into a store. Its name shows nothing until `finish`, and destroying it earlier takes the parts
// away.
class Upload {
 public:
  virtual ~Upload() = default;
  // From several threads, unless the store wants its parts in order.
  virtual void put(std::size_t index, std::uint64_t offset, std::string_view bytes) = 0;
  // `md5` is that of the whole, or empty where the store's Layout does not ask for it.
  virtual void finish(const std::string& md5) = 0;
};

// The store has changed its way of writing, and needs the file once more.
class StartOver : public Error {
 public:
  using Error::Error;
};

// One bucket, container or share, or this machine's files. Safe to share between threads.
class Store {
 public:
  struct Layout {
    std::uint64_t part_size = 8 * kMiB;
    bool in_order = false;
    bool needs_md5 = true;
  };

  virtual ~Store() = default;
  // Nothing if there is no such file.
  virtual std::optional<Entry> stat(const std::string& path) = 0;
  // A recursive listing has only files. A folder that is not there is empty.
  virtual void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) = 0;
  // Exactly `size` bytes, which are at most 8 MiB. Throws if the file is no longer of `version`.
  virtual std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                           std::size_t size) = 0;
  [[nodiscard]] virtual Layout layout(std::uint64_t size) const = 0;
  // A file of at most one part.
  virtual void write(const std::string& path, std::string_view bytes, const std::string& md5);
  // `md5` is empty unless it is known beforehand.
  virtual std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t size, const std::string& md5) = 0;
  // Makes an Azure container or share that is missing.
  virtual void create() {}
  // A link that reads the file for a week, with no login.
  virtual std::string signed_url(const std::string& path);
};

// The least multiple of 8 MiB that cuts `size` into at most `most_parts`.
std::uint64_t part_size_for(std::uint64_t size, std::uint64_t most_parts);
// Runs an upload's clean-up after a failure or a signal. Its own failure would only hide the first.
void try_to_clean_up(const std::function<void()>& action);
// Where unfinished files stand in stores that have no other place for them. Listings leave them out.
std::string partial_name(const std::string& path);
bool is_partial_name(std::string_view name);

}  // namespace train
