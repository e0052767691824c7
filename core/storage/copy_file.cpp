#include "core/storage/copy_file.hpp"

#include <algorithm>
#include <utility>

#include "core/base/digest.hpp"
#include "core/os/parallel.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr std::uint64_t kLongestRead = 8 * kMiB;
// For the parts of one file that are under way.
constexpr std::uint64_t kMemory = 40 * kMiB;

// Works out a Checksum from bytes that come in order.
class ChecksumBuilder {
 public:
  explicit ChecksumBuilder(std::uint64_t part_size) : part_size_(part_size) {}

  void add(std::string_view bytes) {
    if (part_size_ == 0) whole_.add(std::exchange(bytes, {}));
    while (!bytes.empty()) {
      const auto piece = bytes.substr(0, part_size_ - filled_);
      part_.add(piece);
      bytes.remove_prefix(piece.size());
      filled_ += piece.size();
      if (filled_ == part_size_) end_part();
    }
  }

  std::string finish() {
    if (filled_ > 0) end_part();
    return whole_.finish();
  }

 private:
  void end_part() {
    whole_.add(std::exchange(part_, Hasher(Hasher::Algorithm::md5)).finish());
    filled_ = 0;
  }

  std::uint64_t part_size_;
  std::uint64_t filled_ = 0;
  Hasher whole_{Hasher::Algorithm::md5};
  Hasher part_{Hasher::Algorithm::md5};
};

std::string read_part(const Source& source, std::uint64_t offset, std::uint64_t size) {
  size = std::min(size, source.entry.size - offset);
  auto bytes = size == 0 ? "" : source.read(offset, std::min(size, kLongestRead));
  while (bytes.size() < size) bytes += source.read(offset + bytes.size(), std::min(size - bytes.size(), kLongestRead));
  return bytes;
}

std::string sum_of(const Source& source, std::uint64_t part_size) {
  ChecksumBuilder summer(part_size);
  for (std::uint64_t offset = 0; offset < source.entry.size; offset += kMiB) {
    throw_if_interrupted();
    summer.add(read_part(source, offset, kMiB));
  }
  return summer.finish();
}

Checksum known_checksum(const Source& source) {
  return source.entry.checksum.digest.empty() && source.ask_checksum ? source.ask_checksum() : source.entry.checksum;
}

void verify(const Source& from, const Checksum& expected, const std::string& found) {
  // What a listing took for a checksum may be none, which the store knows when asked about that file.
  if (expected.digest.empty() || expected.digest == found) return;
  if (const auto asked = from.ask_checksum(); asked.digest.empty() || asked.digest == found) return;
  throw Error(ErrorKind::rejected, from.name + " does not match its checksum",
              "it is damaged, or changed while it was being read; try again");
}

void copy_in_parts(const Source& from, const Checksum& expected, Store& store, const std::string& path,
                   const std::function<void(std::uint64_t)>& advance) {
  const auto size = from.entry.size;
  const auto layout = store.layout(size);
  const bool whole_is_known = !expected.digest.empty() && expected.part_size == 0;
  const bool sums_whole = layout.needs_md5 || whole_is_known;
  const bool sums_parts = !expected.digest.empty() && !whole_is_known;
  ChecksumBuilder whole(0);
  ChecksumBuilder parts(expected.part_size);
  const auto upload = store.begin(path, size, whole_is_known ? expected.digest : "");
  OrderedGate turns;
  run_in_parallel((size - 1) / layout.part_size + 1, std::max<std::uint64_t>(1, kMemory / layout.part_size),
                  [&](std::size_t index) {
                    try {
                      const auto offset = index * layout.part_size;
                      const auto bytes = read_part(from, offset, layout.part_size);
                      if (!layout.in_order) upload->put(index, offset, bytes);
                      if (sums_whole || sums_parts || layout.in_order) {
                        turns.take(index, [&] {
                          if (sums_whole) whole.add(bytes);
                          if (sums_parts) parts.add(bytes);
                          if (layout.in_order) upload->put(index, offset, bytes);
                        });
                      }
                      if (advance) advance(bytes.size());
                    } catch (...) {
                      turns.give_up();
                      throw;
                    }
                  });
  const auto digest = sums_whole ? whole.finish() : "";
  verify(from, expected, sums_parts ? parts.finish() : digest);
  upload->finish(digest);
}

void copy_once(const Source& from, Store& store, const std::string& path,
               const std::function<void(std::uint64_t)>& advance) {
  const auto expected = known_checksum(from);
  if (from.entry.size > store.layout(from.entry.size).part_size) {
    copy_in_parts(from, expected, store, path, advance);
    return;
  }
  const auto bytes = read_part(from, 0, from.entry.size);
  const auto digest = md5(bytes);
  ChecksumBuilder parts(expected.part_size);
  if (expected.part_size > 0) parts.add(bytes);
  verify(from, expected, expected.part_size > 0 ? parts.finish() : digest);
  store.write(path, bytes, digest);
  if (advance) advance(bytes.size());
}

}  // namespace

Source source_in(Store& store, const Uri& uri, Entry entry) {
  auto read = [&store, path = uri.path, version = entry.version](std::uint64_t offset, std::size_t size) {
    return store.read(path, version, offset, size);
  };
  return {uri.text(), std::move(entry), uri.kind == Uri::Kind::local, std::move(read),
          [&store, path = uri.path] { return store.stat(path).value_or(Entry()).checksum; }};
}

Source source_of(const File& file, std::string name) {
  return {std::move(name), {.size = file.size()}, true, [&file](std::uint64_t offset, std::size_t size) {
            return file.read_at(offset, size);
          }};
}

Source source_of(std::string_view text, std::string name) {
  return {std::move(name), {.size = text.size()}, true, [text](std::uint64_t offset, std::size_t size) {
            return std::string(text.substr(offset, size));
          }};
}

bool has_same_content(const Source& a, const Source& b) {
  if (a.entry.size != b.entry.size) return false;
  auto left = known_checksum(a);
  auto right = known_checksum(b);
  if (a.is_local && (b.is_local || !right.digest.empty())) left = {sum_of(a, right.part_size), right.part_size};
  if (b.is_local && !left.digest.empty()) right = {sum_of(b, left.part_size), left.part_size};
  return !left.digest.empty() && left.digest == right.digest && left.part_size == right.part_size;
}

void copy_file(const Source& from, Store& store, const std::string& path,
               const std::function<void(std::uint64_t)>& advance) {
  try {
    copy_once(from, store, path, advance);
  } catch (const StartOver&) {
    copy_once(from, store, path, nullptr);
  }
}

}  // namespace train
