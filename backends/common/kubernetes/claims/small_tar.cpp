#include "backends/common/kubernetes/claims/small_tar.hpp"

#include "core/code/libarchive.hpp"

namespace train::k8s {

std::string tar_of(const std::vector<LoadedFile>& files) {
  // Room for the end, and for each file's header, long name and padding.
  std::size_t capacity = 2 * kKiB;
  for (const auto& file : files) capacity += file.bytes.size() + file.name.size() + 2 * kKiB + 8;
  std::string bytes(capacity, '\0');
  std::size_t used = 0;

  const auto check = [](la_ssize_t result) {
    if (result < ARCHIVE_OK) throw Error(ErrorKind::io, "cannot create a tar archive");
  };
  const auto tar = new_archive_writer();
  // GNU's format stores names as raw bytes, whatever the locale, and busybox reads it.
  check(archive_write_set_format_gnutar(tar.get()));
  check(archive_write_set_bytes_per_block(tar.get(), 0));
  check(archive_write_open_memory(tar.get(), bytes.data(), capacity, &used));
  for (const auto& file : files) {
    const auto entry = new_archive_entry();
    archive_entry_copy_pathname(entry.get(), file.name.c_str());
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    archive_entry_set_perm(entry.get(), 0666);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(file.bytes.size()));
    check(archive_write_header(tar.get(), entry.get()));
    check(archive_write_data(tar.get(), file.bytes.data(), file.bytes.size()));
  }
  check(archive_write_close(tar.get()));
  bytes.resize(used);
  return bytes;
}

}  // namespace train::k8s
