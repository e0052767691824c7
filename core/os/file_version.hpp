#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

// Noticing that a local file has changed while it was being read.
namespace train {

// Stands for the file's content at this moment. Compare two with is_same_version, not with ==.
std::string file_version(const struct stat& status);
bool is_same_version(const std::string& earlier, const std::string& later);

// Whether the file was written so recently that a further write may not show in its version. Time stamps move in steps
// of up to two seconds, are set when a write starts, and lag behind writes through a memory map.
bool is_recently_written(const struct stat& status);

// Hashes of the ranges that were read from a file. If a second reading gives the same, they are all of one version.
class ReadRecord {
 public:
  using Reader = std::function<std::string(std::uint64_t offset, std::size_t size)>;

  // Safe to call from several threads.
  void add(std::uint64_t offset, std::string_view bytes);
  [[nodiscard]] bool matches(const Reader& read_again) const;

 private:
  struct Range {
    std::uint64_t offset = 0;
    std::size_t size = 0;
    std::size_t hash = 0;
  };

  std::mutex mutex_;
  std::vector<Range> ranges_;
};

}  // namespace train
