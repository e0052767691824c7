#include "core/storage/copy_file.hpp"

#include <atomic>
#include <map>
#include <mutex>

#include "core/base/digest.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

constexpr std::string_view kTenBytes = "0123456789";

// Holds one file, which it wants in parts of four bytes.
struct OneFileStore : Store {
  class Parts : public Upload {
   public:
    explicit Parts(OneFileStore& store) : store_(store) {}

    void put(std::size_t index, std::uint64_t offset, std::string_view bytes) override {
      const std::scoped_lock lock(mutex_);
      if (index == store_.failing_part) throw Error(ErrorKind::rejected, "the store is full");
      store_.order.push_back(index);
      by_offset_[offset] = bytes;
    }

    void finish(const std::string& md5) override {
      store_.content.clear();
      for (const auto& [offset, bytes] : by_offset_) store_.content += bytes;
      store_.final_md5 = md5;
    }

   private:
    OneFileStore& store_;
    std::mutex mutex_;
    std::map<std::uint64_t, std::string> by_offset_;
  };

  std::optional<Entry> stat(const std::string&) override { return std::nullopt; }
  void list(const std::string&, bool, const std::function<void(Entry)>&) override {}
  std::string read(const std::string&, const std::string&, std::uint64_t, std::size_t) override { return {}; }
  [[nodiscard]] Layout layout(std::uint64_t) const override { return wanted; }
  std::unique_ptr<Upload> begin(const std::string&, std::uint64_t, const std::string&) override {
    return std::make_unique<Parts>(*this);
  }

  Layout wanted{.part_size = 4};
  std::optional<std::size_t> failing_part;
  std::string content = "absent";
  std::string final_md5;
  std::vector<std::size_t> order;
};

// A file that was listed with the checksum `listed`, and has `confirmed` when the store is asked about it.
Source remote_file(std::string_view content, const Checksum& listed, const Checksum& confirmed) {
  auto source = source_of(content, "gs://b/a");
  source.is_local = false;
  source.entry.checksum = listed;
  source.ask_checksum = [confirmed] { return confirmed; };
  return source;
}

// What S3 would report for kTenBytes, if it had been uploaded in parts of six bytes.
Checksum checksum_by_parts() { return {.digest = md5(md5("012345") + md5("6789")), .part_size = 6}; }

}  // namespace

TEST_CASE("a file of any size arrives whole, with its MD5 and with each byte counted once") {
  for (const std::size_t size : {0, 1, 4, 5, 8, 10}) {
    const auto content = kTenBytes.substr(0, size);
    OneFileStore store;
    std::atomic<std::uint64_t> counted = 0;

    copy_file(source_of(content, "text"), store, "a", [&](std::uint64_t bytes) { counted += bytes; });

    CHECK(store.content == content);
    CHECK(to_hex(store.final_md5) == to_hex(md5(content)));
    CHECK(counted.load() == size);
  }
}

TEST_CASE("a store that asks for its parts in order gets them in order") {
  OneFileStore store;
  store.wanted = {.part_size = 1, .in_order = true, .needs_md5 = false};

  copy_file(source_of(kTenBytes, "text"), store, "a");

  CHECK(store.order == std::vector<std::size_t>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9});
}

TEST_CASE("a part that fails ends the copy, and the file does not appear") {
  OneFileStore store;
  store.wanted.in_order = GENERATE(true, false);
  store.failing_part = 0;

  CHECK(refusal([&] { copy_file(source_of(kTenBytes, "text"), store, "a"); }) == "the store is full");
  CHECK(store.content == "absent");
}

TEST_CASE("a file that does not match its checksum never gets its name") {
  struct Row {
    const char* name;
    Checksum listed;
    Checksum confirmed;
    bool is_copied;
  };
  const Checksum right{md5(kTenBytes)};
  const Checksum wrong{md5("other")};
  const std::vector<Row> rows{
      {"no checksum", {}, {}, true},
      {"right MD5", right, right, true},
      {"right checksum of parts", {}, checksum_by_parts(), true},
      {"an ETag that is not a checksum", wrong, {}, true},
      {"an ETag that is not the stored MD5", wrong, right, true},
      {"wrong MD5", wrong, wrong, false},
      {"wrong MD5 that was not listed", {}, wrong, false},
      {"wrong checksum of parts", {}, {wrong.digest, 6}, false},
  };
  const std::string mismatch =
      "gs://b/a does not match its checksum | it is corrupted, or changed while it was being read; try again";
  const std::uint64_t part_size = GENERATE(4, 100);
  for (const auto& row : rows) {
    CAPTURE(row.name, part_size);
    OneFileStore store;
    store.wanted.part_size = part_size;

    const auto outcome = refusal([&] { copy_file(remote_file(kTenBytes, row.listed, row.confirmed), store, "a"); });

    CHECK(outcome == (row.is_copied ? "no error" : mismatch));
    CHECK(store.content == (row.is_copied ? kTenBytes : "absent"));
  }
}

TEST_CASE("a file that was written a moment ago is read twice, as its version may not show a change") {
  OneFileStore store;
  store.wanted.part_size = GENERATE(4, 100);
  std::atomic<std::size_t> bytes_read = 0;
  auto source = source_of(kTenBytes, "ckpt");
  source.entry.is_recently_written = true;
  source.read = [&](std::uint64_t, std::size_t size) {
    const bool is_saved_again = bytes_read.fetch_add(size) >= 4;
    return std::string(size, is_saved_again ? 'B' : 'A');
  };

  CHECK(refusal([&] { copy_file(source, store, "a"); }) == "ckpt changed while it was being read | try again");
  CHECK(store.content == "absent");

  copy_file(source, store, "a");
  CHECK(store.content == "BBBBBBBBBB");
}

TEST_CASE("two files are the same only if their checksums can show it") {
  struct Row {
    const char* name;
    Source a;
    Source b;
    bool same;
  };
  const auto local = source_of(kTenBytes, "local");
  const auto with_md5 = remote_file(kTenBytes, {md5(kTenBytes)}, {});
  const auto with_parts = remote_file(kTenBytes, {}, checksum_by_parts());
  const auto with_none = remote_file(kTenBytes, {}, {});
  const auto changed = source_of("9876543210", "local");
  const std::vector<Row> rows{
      {"equal local files", local, local, true},
      {"another size", local, source_of("01", "local"), false},
      {"other local content", local, changed, false},
      {"local and MD5", local, with_md5, true},
      {"changed and MD5", changed, with_md5, false},
      {"local and parts", local, with_parts, true},
      {"local and no checksum", local, with_none, false},
      {"equal MD5s", with_md5, with_md5, true},
      {"checksums of different forms", with_md5, with_parts, false},
      {"no checksums", with_none, with_none, false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    CHECK(has_same_content(row.a, row.b) == row.same);
    CHECK(has_same_content(row.b, row.a) == row.same);
  }
}

}  // namespace train
