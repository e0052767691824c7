#include "core/storage/copy_file.hpp"

#include <algorithm>
#include <utility>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/os/file_version.hpp"
#include "core/os/parallel.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

// Computes a Checksum's digest from bytes that come in order.
class ChecksumBuilder {
 public:
  // 0 for a plain MD5 of the whole.
  explicit ChecksumBuilder(std::uint64_t part_size) : part_size_(part_size) {}

  void add(std::string_view bytes) {
    if (part_size_ == 0) {
      total_.add(bytes);
      return;
    }
    while (!bytes.empty()) {
      const auto piece = bytes.substr(0, part_size_ - bytes_in_part_);
      part_.add(piece);
      bytes.remove_prefix(piece.size());
      bytes_in_part_ += piece.size();
      if (bytes_in_part_ == part_size_) end_part();
    }
  }

  std::string finish() {
    if (bytes_in_part_ > 0) end_part();
    return total_.finish();
  }

 private:
  void end_part() {
    total_.add(part_.finish());
    part_ = Hasher(Hasher::Algorithm::md5);
    bytes_in_part_ = 0;
  }

  std::uint64_t part_size_;
  std::uint64_t bytes_in_part_ = 0;
  Hasher total_{Hasher::Algorithm::md5};
  Hasher part_{Hasher::Algorithm::md5};
};

// Shorter than `max_size` at the end of the file.
std::string read_part(const Source& source, std::uint64_t offset, std::uint64_t max_size) {
  constexpr std::uint64_t kMaxRead = 8 * kMiB;
  const auto size = std::min(max_size, source.entry.size - offset);
  if (size == 0) return {};

  // Most parts need one read, whose result is not copied again.
  auto bytes = source.read(offset, std::min(size, kMaxRead));
  while (bytes.size() < size) {
    const std::uint64_t missing = size - bytes.size();
    bytes += source.read(offset + bytes.size(), std::min(missing, kMaxRead));
  }
  return bytes;
}

Checksum compute_checksum(const Source& source, std::uint64_t part_size) {
  if (!source.is_local) return source.compute_checksum(part_size);

  ChecksumBuilder builder(part_size);
  for (std::uint64_t offset = 0; offset < source.entry.size; offset += kMiB) {
    throw_if_interrupted();
    builder.add(read_part(source, offset, kMiB));
  }
  return {.digest = builder.finish(), .part_size = part_size};
}

Checksum stored_checksum(const Source& source) {
  if (source.entry.checksum.is_known() || !source.ask_checksum) return source.entry.checksum;
  return source.ask_checksum();
}

void verify_checksum(const Source& source, const Checksum& expected, const std::string& actual_digest) {
  if (!expected.is_known() || expected.digest == actual_digest) return;

  // A listing cannot tell that an encrypted object's ETag is not a checksum. Asking about that one file can.
  const auto confirmed = source.ask_checksum ? source.ask_checksum() : expected;
  if (!confirmed.is_known() || confirmed.digest == actual_digest) return;

  throw Error(ErrorKind::rejected, source.name + " does not match its checksum",
              "it is corrupted, or changed while it was being read; try again");
}

// Reads a source, and can then confirm that it held all those bytes at one time.
class WholeVersionReader {
 public:
  explicit WholeVersionReader(const Source& source) : source_(source) {}

  // Safe to call from several threads.
  std::string read(std::uint64_t offset, std::uint64_t max_size) {
    auto bytes = read_part(source_, offset, max_size);
    if (source_.entry.is_recently_written) record_.add(offset, bytes);
    return bytes;
  }

  void confirm() const {
    // Each read checks the version, but an empty file has had none. It may have been emptied only to be saved again.
    if (source_.is_local && source_.entry.size == 0) source_.read(0, 0);

    const auto read_again = [&](std::uint64_t offset, std::size_t size) { return read_part(source_, offset, size); };
    if (!record_.matches(read_again)) throw changed_file_error(source_.name, ErrorKind::io);
  }

 private:
  const Source& source_;
  ReadRecord record_;
};

// Parts are read and written in parallel. Only hashing, and writing to a store that asks for it, are done in order.
class MultipartCopy {
 public:
  MultipartCopy(const Source& from, Checksum expected, Store& store, const std::string& path)
      : from_(from),
        reader_(from),
        expected_(std::move(expected)),
        layout_(store.layout(from.entry.size)),
        expects_md5_(expected_.is_known() && expected_.part_size == 0),
        computes_md5_(expects_md5_ || layout_.needs_md5),
        computes_part_checksum_(expected_.is_known() && !expects_md5_),
        part_checksum_(expected_.part_size),
        upload_(store.begin(path, from.entry.size, expects_md5_ ? expected_.digest : "")) {}

  void run(const OnBytesCopied& on_copied) {
    // Each thread holds one part in memory.
    constexpr std::uint64_t kMemoryBudget = 40 * kMiB;
    const auto threads = std::max<std::uint64_t>(1, kMemoryBudget / layout_.part_size);
    run_in_parallel(part_count(from_.entry.size, layout_.part_size), threads, [&](std::size_t index) {
      try {
        const auto size = copy_part(index);
        if (on_copied) on_copied(size);
      } catch (...) {
        // Later parts would otherwise wait for this one for ever.
        gate_.cancel();
        throw;
      }
    });

    reader_.confirm();
    const auto md5_digest = computes_md5_ ? md5_.finish() : "";
    verify_checksum(from_, expected_, computes_part_checksum_ ? part_checksum_.finish() : md5_digest);
    upload_->finish(md5_digest);
  }

 private:
  // Returns the part's size.
  std::size_t copy_part(std::size_t index) {
    const auto offset = index * layout_.part_size;
    const auto bytes = reader_.read(offset, layout_.part_size);
    if (!layout_.in_order) upload_->put(index, offset, bytes);

    const bool has_ordered_step = computes_md5_ || computes_part_checksum_ || layout_.in_order;
    if (has_ordered_step) {
      gate_.run_in_order(index, [&] {
        if (computes_md5_) md5_.add(bytes);
        if (computes_part_checksum_) part_checksum_.add(bytes);
        if (layout_.in_order) upload_->put(index, offset, bytes);
      });
    }
    return bytes.size();
  }

  const Source& from_;
  WholeVersionReader reader_;
  Checksum expected_;
  Store::Layout layout_;
  // Hashing costs time, so only what the source can confirm or the destination needs is computed.
  bool expects_md5_;
  bool computes_md5_;
  bool computes_part_checksum_;
  Hasher md5_{Hasher::Algorithm::md5};
  ChecksumBuilder part_checksum_;
  OrderedGate gate_;
  std::unique_ptr<Upload> upload_;
};

LoadedFile load_verified(const Source& from, const Checksum& expected) {
  WholeVersionReader reader(from);
  auto bytes = reader.read(0, from.entry.size);
  reader.confirm();

  const auto md5_digest = md5(bytes);
  if (expected.part_size == 0) {
    verify_checksum(from, expected, md5_digest);
  } else {
    ChecksumBuilder builder(expected.part_size);
    builder.add(bytes);
    verify_checksum(from, expected, builder.finish());
  }
  return {.bytes = std::move(bytes), .md5 = md5_digest};
}

void copy_once(const Source& from, Store& store, const std::string& path, const OnBytesCopied& on_copied) {
  const auto size = from.entry.size;
  const auto expected = stored_checksum(from);
  if (size > store.layout(size).part_size) {
    MultipartCopy(from, expected, store, path).run(on_copied);
  } else {
    const auto file = load_verified(from, expected);
    store.write(path, file.bytes, file.md5);
    if (on_copied) on_copied(size);
  }
}

}  // namespace

Source source_in(Store& store, const Uri& uri, Entry entry) {
  const auto read = [&store, path = uri.path, version = entry.version](std::uint64_t offset, std::size_t size) {
    return store.read(path, version, offset, size);
  };
  if (auto* bulk = store.bulk_copier()) {
    const auto compute = [bulk, path = uri.path, size = entry.size](std::uint64_t part_size) {
      return bulk->checksum(path, size, part_size);
    };
    return {.name = uri.text(), .entry = std::move(entry), .read = read, .compute_checksum = compute};
  }

  const auto ask_checksum = [&store, path = uri.path] {
    const auto current = store.stat(path);
    return current ? current->checksum : Checksum();
  };
  return {.name = uri.text(),
          .entry = std::move(entry),
          .is_local = uri.kind == Uri::Kind::local,
          .read = read,
          .ask_checksum = ask_checksum};
}

Source source_with_version(Store& store, const Uri& uri, const Entry& listed) {
  if (!listed.version.empty()) return source_in(store, uri, listed);

  const auto current = store.stat(uri.path);
  if (!current) throw changed_file_error(uri.text(), ErrorKind::rejected);
  auto source = source_in(store, uri, *current);
  // That reply had the store's best checksum too.
  source.ask_checksum = nullptr;
  return source;
}

Source source_of(const File& file, std::string name) {
  const auto read = [&file](std::uint64_t offset, std::size_t size) { return file.read_at(offset, size); };
  return {.name = std::move(name), .entry = {.size = file.size()}, .is_local = true, .read = read};
}

Source source_of(std::string_view text, std::string name) {
  const auto read = [text](std::uint64_t offset, std::size_t size) { return std::string(text.substr(offset, size)); };
  return {.name = std::move(name), .entry = {.size = text.size()}, .is_local = true, .read = read};
}

bool has_same_content(const Source& a, const Source& b) {
  if (a.entry.size != b.entry.size) return false;

  // A file is hashed in the form of the other side's checksum, and only if there will be one to compare with.
  auto of_a = stored_checksum(a);
  auto of_b = stored_checksum(b);
  const bool can_hash_a = !of_a.is_known() && (a.is_local || a.compute_checksum);
  const bool can_hash_b = !of_b.is_known() && (b.is_local || b.compute_checksum);
  if (can_hash_a && can_hash_b) {
    // Each side's file is then hashed on its own machine, and a large one is worth a thread.
    const std::size_t threads = a.entry.size > 8 * kMiB ? 2 : 1;
    run_in_parallel(2, threads, [&](std::size_t side) {
      if (side == 0) of_a = compute_checksum(a, 0);
      if (side == 1) of_b = compute_checksum(b, 0);
    });
  } else if (can_hash_a && of_b.is_known()) {
    of_a = compute_checksum(a, of_b.part_size);
  } else if (can_hash_b && of_a.is_known()) {
    of_b = compute_checksum(b, of_a.part_size);
  }
  return of_a.is_known() && of_a.digest == of_b.digest && of_a.part_size == of_b.part_size;
}

LoadedFile load_file(const Source& from) { return load_verified(from, stored_checksum(from)); }

void copy_file(const Source& from, Store& store, const std::string& path, const OnBytesCopied& on_copied) {
  try {
    copy_once(from, store, path, on_copied);
  } catch (const StartOver&) {
    // With no progress reports, so that no byte is counted twice.
    copy_once(from, store, path, nullptr);
  }
}

}  // namespace train
