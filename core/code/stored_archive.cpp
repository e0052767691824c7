#include "core/code/stored_archive.hpp"

#include <array>
#include <functional>
#include <utility>

#include "core/base/digest.hpp"
#include "core/base/units.hpp"
#include "core/code/libarchive.hpp"
#include "core/code/rewrite_file.hpp"
#include "core/code/tar_writer.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

using PieceSink = std::function<void(std::string_view bytes)>;

// Passes on the content of the entry that `reader` is at. False if that is damaged.
bool read_entry(archive* reader, const PieceSink& sink) {
  std::array<char, 64 * kKiB> buffer;
  while (true) {
    throw_if_interrupted();
    const auto count = archive_read_data(reader, buffer.data(), buffer.size());
    if (count <= 0) return count == 0;
    sink({buffer.data(), static_cast<std::size_t>(count)});
  }
}

std::string name_of_entry(archive_entry* entry) {
  const char* name = archive_entry_pathname(entry);
  return name ? name : "";
}

class TarReader {
 public:
  explicit TarReader(const Archive& packed) : file_(*packed.file) {
    archive_read_support_filter_gzip(tar_.get());
    archive_read_support_format_tar(tar_.get());
    if (archive_read_open(tar_.get(), this, nullptr, on_input, nullptr) != ARCHIVE_OK) throw damage_error();
  }

  // Its `path` is its name. Nothing after the last.
  std::optional<CodeFile> next() {
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(tar_.get(), &entry);
    if (result == ARCHIVE_EOF) return std::nullopt;
    if (result < ARCHIVE_WARN) throw damage_error();

    const bool is_folder = archive_entry_filetype(entry) == AE_IFDIR;
    return CodeFile{.path = name_of_entry(entry),
                    .size = static_cast<std::uint64_t>(archive_entry_size(entry)),
                    .executable = !is_folder && (archive_entry_perm(entry) & S_IXUSR) != 0,
                    .is_empty_folder = is_folder};
  }

  void read(const PieceSink& sink) {
    if (!read_entry(tar_.get(), sink)) throw damage_error();
  }

 private:
  static la_ssize_t on_input(archive*, void* self, const void** data) {
    auto& reader = *static_cast<TarReader*>(self);
    try {
      reader.piece_ = reader.file_.read_at(reader.offset_, 64 * kKiB);
    } catch (const std::exception&) {
      // An exception must not pass through libarchive's C code.
      return -1;
    }
    reader.offset_ += reader.piece_.size();
    *data = reader.piece_.data();
    return std::ssize(reader.piece_);
  }

  [[nodiscard]] Error damage_error() const {
    const char* cause = archive_error_string(tar_.get());
    return {ErrorKind::io, std::string("cannot read the job's code: ") + (cause ? cause : "libarchive failed")};
  }

  const File& file_;
  std::uint64_t offset_ = 0;
  std::string piece_;
  ArchiveHandle tar_ = new_archive_reader();
};

}  // namespace

Archive archive_in(File file) {
  Hasher hasher(Hasher::Algorithm::sha256);
  const auto size = file.size();
  for (std::uint64_t offset = 0; offset < size; offset += kMiB) {
    throw_if_interrupted();
    hasher.add(file.read_at(offset, kMiB));
  }
  return {.file = std::make_shared<const File>(std::move(file)), .size = size, .digest = to_hex(hasher.finish())};
}

Archive archive_of_bytes(std::string_view bytes) {
  auto file = File::temporary();
  file.write(bytes);
  return archive_in(std::move(file));
}

CodeFiles list_archive(const Archive& archive, const Strings& to_read) {
  CodeFiles files;
  TarReader reader(archive);
  while (auto file = reader.next()) {
    if (contains(to_read, file->path) && file->size <= kMaxRewrittenBytes) {
      std::string content;
      reader.read([&](std::string_view bytes) { content += bytes; });
      file->content = std::move(content);
    }
    files[file->path] = *file;
  }
  return files;
}

Archive repack(const Archive& archive, const StringMap& changed) {
  TarReader reader(archive);
  TarWriter writer;
  while (auto file = reader.next()) {
    const auto replacement = changed.find(file->path);
    if (replacement == changed.end()) {
      writer.begin(file->path, *file);
      reader.read([&](std::string_view bytes) { writer.write(bytes); });
    } else {
      file->size = replacement->second.size();
      writer.begin(file->path, *file);
      writer.write(replacement->second);
    }
  }
  return writer.finish();
}

std::optional<std::string> file_in_zip(std::string_view zip, const std::string& name) {
  const auto reader = new_archive_reader();
  archive_read_support_format_zip(reader.get());
  if (archive_read_open_memory(reader.get(), zip.data(), zip.size()) != ARCHIVE_OK) return std::nullopt;

  archive_entry* entry = nullptr;
  while (archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK) {
    // Our zips are not compressed, so no file of theirs is larger than they are.
    if (name_of_entry(entry) != name || archive_entry_size(entry) > std::ssize(zip)) continue;
    std::string content;
    if (read_entry(reader.get(), [&](std::string_view bytes) { content += bytes; })) return content;
  }
  return std::nullopt;
}

}  // namespace train
