#include "core/code/archive.hpp"

#include <sys/stat.h>

#include <array>
#include <exception>
#include <utility>

#include "core/base/digest.hpp"
#include "core/base/units.hpp"
#include "core/code/libarchive.hpp"
#include "core/os/file_version.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

// 2000-01-01. Not zero, because pip builds wheels from these files and a zip cannot hold dates before 1980.
constexpr time_t kFixedTime = 946'684'800;

EntryHandle make_entry(const std::string& name, const CodeFile& file) {
  auto entry = new_archive_entry();
  archive_entry_copy_pathname(entry.get(), name.c_str());
  archive_entry_set_filetype(entry.get(), file.is_empty_folder ? AE_IFDIR : AE_IFREG);
  archive_entry_set_perm(entry.get(), file.executable || file.is_empty_folder ? 0755 : 0644);
  archive_entry_set_mtime(entry.get(), kFixedTime, 0);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(file.size));
  return entry;
}

struct stat status_of(const File& file, const std::string& path) {
  struct stat status{};
  if (fstat(file.descriptor(), &status) != 0) throw errno_error("cannot read " + path);
  return status;
}

Error changed_code_error(const CodeFile& file) {
  return {ErrorKind::io, file.path + " changed while it was being packed", "try again"};
}

// The job's dependencies and mounts were chosen by what its files said when they were found.
void check_unchanged_since_found(const CodeFile& file) {
  if (file.version.empty() || file.is_empty_folder) return;
  struct stat status{};
  const bool exists = stat(file.path.c_str(), &status) == 0;
  if (!exists || !is_same_version(file.version, file_version(status))) throw changed_code_error(file);
}

class TarWriter {
 public:
  explicit TarWriter(const File& output) : output_(output) {
    // GNU's format stores names as raw bytes, whatever the locale, and busybox reads it.
    check(archive_write_set_format_gnutar(tar_.get()));
    check(archive_write_add_filter_gzip(tar_.get()));
    // Without a timestamp, equal files give equal bytes. The level must not change either: job digests depend on it.
    check(archive_write_set_options(tar_.get(), "gzip:!timestamp,gzip:compression-level=4"));
    // No padding after the gzip stream.
    check(archive_write_set_bytes_in_last_block(tar_.get(), 1));
    check(archive_write_open(tar_.get(), this, nullptr, on_output, nullptr));
  }

  void add(const std::string& name, const CodeFile& file) {
    check_unchanged_since_found(file);
    const auto entry = make_entry(name, file);
    check(archive_write_header(tar_.get(), entry.get()));
    if (file.content) {
      check(archive_write_data(tar_.get(), file.content->data(), file.content->size()));
    } else if (!file.is_empty_folder) {
      copy_from_disk(file);
    }
  }

  // Returns the SHA-256 of all that was written, in hex.
  std::string finish() {
    check(archive_write_close(tar_.get()));
    return to_hex(hasher_.finish());
  }

 private:
  void copy_from_disk(const CodeFile& file) {
    const auto input = File::open(file.path);
    const auto before = status_of(input, file.path);
    const bool needs_second_reading = is_recently_written(before);

    ReadRecord record;
    std::array<char, 64 * kKiB> buffer;
    std::uint64_t copied = 0;
    while (true) {
      const auto count = input.read_some(buffer.data(), buffer.size());
      if (count == 0) break;
      throw_if_interrupted();
      check(archive_write_data(tar_.get(), buffer.data(), count));
      if (needs_second_reading) record.add(copied, {buffer.data(), count});
      copied += count;
    }

    const auto read_again = [&](std::uint64_t offset, std::size_t size) { return input.read_at(offset, size); };
    const bool has_same_bytes = copied == file.size && record.matches(read_again);
    const bool has_same_version = is_same_version(file_version(before), file_version(status_of(input, file.path)));
    if (!has_same_bytes || !has_same_version) throw changed_code_error(file);
  }

  // An exception must not pass through libarchive's C code, so it is kept for `check` to throw.
  static la_ssize_t on_output(archive*, void* self, const void* data, std::size_t size) {
    auto& writer = *static_cast<TarWriter*>(self);
    try {
      const std::string_view bytes(static_cast<const char*>(data), size);
      writer.hasher_.add(bytes);
      writer.output_.write(bytes);
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      writer.failure_ = std::current_exception();
      return -1;
    }
  }

  void check(la_ssize_t result) const {
    if (failure_) std::rethrow_exception(failure_);
    if (result >= ARCHIVE_OK) return;
    const char* cause = archive_error_string(tar_.get());
    throw Error(ErrorKind::io, std::string("cannot pack the code: ") + (cause ? cause : "libarchive failed"));
  }

  const File& output_;
  Hasher hasher_{Hasher::Algorithm::sha256};
  std::exception_ptr failure_;
  // Last, because freeing it may still call on_output.
  ArchiveHandle tar_ = new_archive_writer();
};

}  // namespace

Archive pack(const CodeFiles& files) {
  const auto output = std::make_shared<const File>(File::temporary());
  TarWriter writer(*output);
  for (const auto& [name, file] : files) writer.add(name, file);
  auto digest = writer.finish();
  return {.file = output, .size = output->size(), .digest = std::move(digest)};
}

std::string zip(const StringMap& files) {
  // Generous room for the directory at the end, and for each file's headers.
  std::size_t capacity = 4 * kKiB;
  for (const auto& [name, content] : files) capacity += content.size() + kKiB;
  std::string bytes(capacity, '\0');
  std::size_t used = 0;

  const auto check = [](la_ssize_t result) {
    if (result < ARCHIVE_OK) throw Error(ErrorKind::io, "cannot create the zip file");
  };
  const auto writer = new_archive_writer();
  check(archive_write_set_format_zip(writer.get()));
  check(archive_write_zip_set_compression_store(writer.get()));
  check(archive_write_open_memory(writer.get(), bytes.data(), capacity, &used));
  for (const auto& [name, content] : files) {
    const auto entry = make_entry(name, {.size = content.size()});
    check(archive_write_header(writer.get(), entry.get()));
    check(archive_write_data(writer.get(), content.data(), content.size()));
  }
  check(archive_write_close(writer.get()));
  return bytes.substr(0, used);
}

}  // namespace train
