#include "core/steering/stored_notes.hpp"

#include <fmt/format.h>

#include "core/os/parallel.hpp"
#include "core/spec/names.hpp"
#include "core/storage/copy_file.hpp"

namespace train {
namespace {

// train deletes nothing in a store. The file "generation" names the folder whose notes count, so counting it up removes
// them. Nor can a store add a file only if it is missing; but two who add the same note at once mean the same by it.
class StoredNotes : public SearchNotes {
 public:
  StoredNotes(Store& store, Uri folder) : store_(store), folder_(std::move(folder)) {}

  std::optional<std::string> read(const std::string& key) override {
    // That is how a process learns that its search was deleted.
    if (key == kSearchNote) generation_.reset();
    return read_file(file_of(key));
  }

  StringMap read_all() override {
    Strings keys;
    store_.list(file_of("").path, /*recursive=*/false, [&](const Entry& entry) {
      if (!entry.is_folder && !is_partial_name(entry.name)) keys.push_back(entry.name);
    });
    constexpr std::size_t kThreads = 8;
    Strings texts(keys.size());
    run_in_parallel(keys.size(), kThreads,
                    [&](std::size_t index) { texts[index] = read_file(file_of(keys[index])).value_or(""); });

    StringMap notes;
    for (std::size_t index = 0; index < keys.size(); ++index) notes[keys[index]] = std::move(texts[index]);
    return notes;
  }

  bool add(const std::string& key, const std::string& text) override {
    if (store_.stat(file_of(key).path)) return false;
    if (key == kSearchNote) store_.create();
    replace(key, text);
    return true;
  }

  void replace(const std::string& key, const std::string& text) override { write_file(file_of(key), text); }

  void remove_all() override {
    write_file(folder_.child("generation"), std::to_string(generation() + 1));
    generation_.reset();
  }

 private:
  std::int64_t generation() {
    if (!generation_) generation_ = to_integer(read_file(folder_.child("generation")).value_or("")).value_or(1);
    return *generation_;
  }

  Uri file_of(const std::string& key) {
    return folder_.child(trim_trailing(fmt::format("{}/{}", generation(), key), '/'));
  }

  std::optional<std::string> read_file(const Uri& file) {
    constexpr int kMaxAttempts = 3;
    for (int attempt = 1;; ++attempt) {
      const auto entry = store_.stat(file.path);
      if (!entry) return std::nullopt;
      try {
        return entry->size == 0
                   ? ""
                   : store_.read(file.path, entry->version, 0, std::min<std::size_t>(entry->size, 8 * kMiB));
      } catch (const Error& error) {
        // It may have been replaced between the two requests.
        if (!error.is_from_service() || attempt == kMaxAttempts) throw;
      }
    }
  }

  void write_file(const Uri& file, const std::string& text) {
    copy_file(source_of(text, file.path), store_, file.path);
  }

  Store& store_;
  Uri folder_;
  std::optional<std::int64_t> generation_;
};

}  // namespace

std::unique_ptr<SearchNotes> notes_in_store(Stores& stores, const Uri& home, const std::string& search_name) {
  return std::make_unique<StoredNotes>(stores.open(home), home.child(".train/searches/" + dns_name(search_name)));
}

}  // namespace train
