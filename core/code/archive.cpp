#include "core/code/archive.hpp"

#include <sys/stat.h>

#include <array>

#include "core/base/units.hpp"
#include "core/code/tar_writer.hpp"
#include "core/os/file_version.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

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

void copy_from_disk(const CodeFile& file, TarWriter& writer) {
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
    writer.write({buffer.data(), count});
    if (needs_second_reading) record.add(copied, {buffer.data(), count});
    copied += count;
  }

  const auto read_again = [&](std::uint64_t offset, std::size_t size) { return input.read_at(offset, size); };
  const bool has_same_bytes = copied == file.size && record.matches(read_again);
  const bool has_same_version = is_same_version(file_version(before), file_version(status_of(input, file.path)));
  if (!has_same_bytes || !has_same_version) throw changed_code_error(file);
}

}  // namespace

Archive pack(const CodeFiles& files) {
  TarWriter writer;
  for (const auto& [name, file] : files) {
    check_unchanged_since_found(file);
    writer.begin(name, file);
    if (file.content) {
      writer.write(*file.content);
    } else if (!file.is_empty_folder) {
      copy_from_disk(file, writer);
    }
  }
  return writer.finish();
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
