#include "backends/local/state/search_notes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "backends/local/state/state_files.hpp"
#include "core/code/stored_archive.hpp"
#include "core/document/json.hpp"
#include "core/os/random.hpp"
#include "core/spec/names.hpp"

namespace train::local {
namespace {

constexpr std::string_view kNoteExtension = ".json";
constexpr const char* kSearchCodeFile = "code.tar.gz";

std::optional<std::string> read_if_present(const Path& path) {
  const auto file = open_if_present(path, O_RDONLY);
  return file.is_open() ? std::optional(file.read_at(0, file.size())) : std::nullopt;
}

class FolderNotes : public SearchNotes {
 public:
  explicit FolderNotes(Path folder) : folder_(std::move(folder)) {}

  std::optional<std::string> read(const std::string& key) override { return read_if_present(file_of(key)); }

  StringMap read_all() override {
    StringMap notes;
    for (const auto& name : list_folder(folder_)) {
      const auto text = name.ends_with(kNoteExtension) ? read_if_present(folder_ / name) : std::nullopt;
      if (text) notes[Path(name).stem()] = *text;
    }
    return notes;
  }

  bool add(const std::string& key, const std::string& text) override {
    if (key == kSearchNote) make_folders(folder_);
    if (!is_folder(folder_)) return false;

    // Unlike a rename, a link does not replace what is there.
    const auto draft = hidden_name_in(folder_);
    write_file_atomically(draft, text);
    const bool was_added = link(draft.c_str(), file_of(key).c_str()) == 0;
    if (!was_added && errno != EEXIST && errno != ENOENT) throw errno_error("cannot create " + file_of(key).string());
    unlink(draft.c_str());
    return was_added;
  }

  void replace(const std::string& key, const std::string& text) override {
    if (is_folder(folder_)) write_file_atomically(file_of(key), text);
  }

  void remove_all() override {
    const auto trash = hidden_name_in(folder_.parent_path());
    if (std::rename(folder_.c_str(), trash.c_str()) == 0) remove_tree(trash);
  }

  void keep_code(const Archive& archive) override {
    constexpr std::uint64_t kPartSize = 8 * kMiB;
    const auto copy = File::open_with(folder_ / kSearchCodeFile, O_WRONLY | O_CREAT | O_TRUNC);
    for (std::uint64_t offset = 0; offset < archive.size; offset += kPartSize)
      copy.write(archive.file->read_at(offset, kPartSize));
  }

  std::optional<Archive> fetch_code(const JobStatus&) override {
    auto file = open_if_present(folder_ / kSearchCodeFile, O_RDONLY);
    return file.is_open() ? std::optional(archive_in(std::move(file))) : std::nullopt;
  }

 private:
  static Path hidden_name_in(const Path& folder) { return folder / ("." + random_hex(16)); }
  [[nodiscard]] Path file_of(const std::string& key) const { return folder_ / (key + std::string(kNoteExtension)); }

  Path folder_;
};

}  // namespace

std::unique_ptr<SearchNotes> notes_in_folder(const Path& searches, const std::string& search_name) {
  return std::make_unique<FolderNotes>(searches / dns_name(search_name));
}

Strings searches_in_folder(const Path& searches) {
  Strings names;
  for (const auto& folder : list_folder(searches)) {
    const auto text = folder.starts_with('.') ? std::nullopt : FolderNotes(searches / folder).read(kSearchNote);
    if (text) names.push_back(parse_json(*text).value_or(Map{{"name", folder}})["name"].text());
  }
  return names;
}

}  // namespace train::local
