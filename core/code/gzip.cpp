#include "core/code/gzip.hpp"

#include <array>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/code/libarchive.hpp"

namespace train {

std::string gzip(std::string_view bytes) {
  // Room for input that grows.
  std::string compressed(bytes.size() + (bytes.size() / 8) + kKiB, '\0');
  std::size_t used = 0;

  const auto check = [](la_ssize_t result) {
    if (result < ARCHIVE_OK) throw Error(ErrorKind::bug, "cannot compress with gzip");
  };
  const auto writer = new_archive_writer();
  check(archive_write_set_format_raw(writer.get()));
  check(archive_write_add_filter_gzip(writer.get()));
  check(archive_write_set_options(writer.get(), "gzip:!timestamp"));
  check(archive_write_set_bytes_in_last_block(writer.get(), 1));
  check(archive_write_open_memory(writer.get(), compressed.data(), compressed.size(), &used));

  const auto entry = new_archive_entry();
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  check(archive_write_header(writer.get(), entry.get()));
  check(archive_write_data(writer.get(), bytes.data(), bytes.size()));
  check(archive_write_close(writer.get()));
  compressed.resize(used);
  return compressed;
}

std::optional<std::string> gunzip(std::string_view bytes, std::size_t max_size) {
  const auto reader = new_archive_reader();
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_raw(reader.get());
  if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) return std::nullopt;

  archive_entry* entry = nullptr;
  if (archive_read_next_header(reader.get(), &entry) != ARCHIVE_OK) return std::nullopt;
  if (archive_filter_code(reader.get(), 0) != ARCHIVE_FILTER_GZIP) return std::nullopt;

  std::string text;
  std::array<char, 64 * kKiB> buffer;
  while (text.size() <= max_size) {
    const auto count = archive_read_data(reader.get(), buffer.data(), buffer.size());
    if (count < 0) break;
    if (count == 0) return text;
    text.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return std::nullopt;
}

}  // namespace train
