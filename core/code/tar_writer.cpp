#include "core/code/tar_writer.hpp"

namespace train {

EntryHandle make_entry(const std::string& name, const CodeFile& file) {
  auto entry = new_archive_entry();
  archive_entry_copy_pathname(entry.get(), name.c_str());
  archive_entry_set_filetype(entry.get(), file.is_empty_folder ? AE_IFDIR : AE_IFREG);
  archive_entry_set_perm(entry.get(), file.executable || file.is_empty_folder ? 0755 : 0644);
  archive_entry_set_mtime(entry.get(), kTimeOfSentFiles, 0);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(file.size));
  return entry;
}

TarWriter::TarWriter() {
  // GNU's format stores names as raw bytes, whatever the locale, and busybox reads it.
  check(archive_write_set_format_gnutar(tar_.get()));
  check(archive_write_add_filter_gzip(tar_.get()));
  // Without a timestamp, equal files give equal bytes. The level must not change either: job digests depend on it.
  check(archive_write_set_options(tar_.get(), "gzip:!timestamp,gzip:compression-level=4"));
  // No padding after the gzip stream.
  check(archive_write_set_bytes_in_last_block(tar_.get(), 1));
  check(archive_write_open(tar_.get(), this, nullptr, on_output, nullptr));
}

void TarWriter::begin(const std::string& name, const CodeFile& file) {
  const auto entry = make_entry(name, file);
  check(archive_write_header(tar_.get(), entry.get()));
}

void TarWriter::write(std::string_view bytes) { check(archive_write_data(tar_.get(), bytes.data(), bytes.size())); }

Archive TarWriter::finish() {
  check(archive_write_close(tar_.get()));
  return {.file = output_, .size = output_->size(), .digest = to_hex(hasher_.finish())};
}

// An exception must not pass through libarchive's C code, so it is kept for `check` to throw.
la_ssize_t TarWriter::on_output(archive*, void* self, const void* data, std::size_t size) {
  auto& writer = *static_cast<TarWriter*>(self);
  try {
    const std::string_view bytes(static_cast<const char*>(data), size);
    writer.hasher_.add(bytes);
    writer.output_->write(bytes);
    return static_cast<la_ssize_t>(size);
  } catch (...) {
    writer.failure_ = std::current_exception();
    return -1;
  }
}

void TarWriter::check(la_ssize_t result) const {
  if (failure_) std::rethrow_exception(failure_);
  if (result >= ARCHIVE_OK) return;
  const char* cause = archive_error_string(tar_.get());
  throw Error(ErrorKind::io, std::string("cannot pack the code: ") + (cause ? cause : "libarchive failed"));
}

}  // namespace train
