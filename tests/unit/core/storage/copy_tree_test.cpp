#include "core/storage/copy_tree.hpp"

#include <filesystem>

#include "core/document/json.hpp"
#include "unit/core/storage/store_fixture.hpp"

namespace train {
namespace {

struct CopyFixture : StoreFixture {
  std::string copy(const std::string& from, const std::string& to) {
    const auto progress = copy_tree(context.stores, from, to, [](const CopyProgress&) {});
    CHECK(progress.copied_bytes + progress.skipped_bytes == progress.total_bytes);
    return std::to_string(progress.copied_files) + " copied, " + std::to_string(progress.skipped_files) + " skipped";
  }

  // gs://bkt holds these objects, each listed with the checksum of "hello". All other requests succeed.
  void serve_bucket(const Strings& names, const std::string& content = "hello") {
    List items;
    for (const auto& name : names) items.emplace_back(Map{{"name", name}, {"size", "5"}, {"md5Hash", kHelloMd5Base64}});
    const auto page = to_json(Map{{"items", items}});
    const auto metadata = to_json(Map{{"size", "5"}, {"md5Hash", kHelloMd5Base64}});

    transport.otherwise([=](const SentRequest& request) {
      if (contains(request.url, "alt=media")) return Response{.status = 206, .body = content};
      return Response{.status = 200, .body = contains(request.url, "prefix=") ? page : metadata};
    });
  }
};

}  // namespace

TEST_CASE_METHOD(CopyFixture, "running a copy again copies only what is missing or different") {
  sandbox.write("in/a", "hello");
  sandbox.write("in/empty", "");
  sandbox.write("in/sub/b", "world");
  CHECK(copy("in", "out") == "3 copied, 0 skipped");
  CHECK(copy("in", "out") == "0 copied, 3 skipped");

  std::filesystem::remove("out/a");
  sandbox.write("out/sub/b", "WORLD");
  sandbox.write("out/extra", "kept");
  CHECK(copy("in", "out") == "2 copied, 1 skipped");
  CHECK(read_file("out/a") + read_file("out/sub/b") + read_file("out/extra") == "helloworldkept");
}

TEST_CASE_METHOD(CopyFixture, "an upload skips the objects that one listing shows to be there") {
  sandbox.write("in/same", "hello");
  sandbox.write("in/changed", "HELLO");
  serve_bucket({"same", "changed"});

  CHECK(copy("in", "gs://bkt") == "1 copied, 1 skipped");
  CHECK(request_lines() ==
        Strings{"GET https://storage.googleapis.com/storage/v1/b/bkt/o?prefix=",
                "POST https://storage.googleapis.com/upload/storage/v1/b/bkt/o?name=changed&uploadType=multipart"});
}

TEST_CASE_METHOD(CopyFixture, "a corrupted download leaves no file, and the next run finishes it") {
  serve_bucket({"a"}, "hellO");
  CHECK(refusal([&] { copy("gs://bkt", "out"); }).starts_with("gs://bkt/a does not match its checksum"));
  CHECK(list_folder("out").empty());

  serve_bucket({"a"});
  CHECK(copy("gs://bkt", "out") == "1 copied, 0 skipped");
  CHECK(read_file("out/a") == "hello");
}

TEST_CASE_METHOD(CopyFixture, "an object whose name leads outside the destination is left out") {
  sandbox.write("out/old", "");
  sandbox.write("elsewhere/old", "");
  std::filesystem::create_directory_symlink("../elsewhere", "out/link");
  serve_bucket({"../escaped", "a//b", "link/through", "fine"});

  CHECK(
      refusal([&] {
        copy("gs://bkt", "out");
      }).starts_with("3 names such as '../escaped' cannot be written under out, so only the other files were copied"));
  CHECK(list_folder(".") == Strings{"elsewhere", "out"});
  CHECK(list_folder("elsewhere") == Strings{"old"});
  CHECK(list_folder("out") == Strings{"fine", "link", "old"});
}

TEST_CASE_METHOD(CopyFixture, "a file goes into a destination that is a folder, and through one that is a link") {
  sandbox.write("a", "hello");
  sandbox.write("folder/real", "old");
  std::filesystem::create_symlink("folder/real", "link");
  const StringMap written_by_destination{
      {"renamed", "renamed"},     {"folder", "folder/a"},  {"new/", "new/a"},
      {"deep/er/b", "deep/er/b"}, {"link", "folder/real"},
  };
  for (const auto& [destination, written] : written_by_destination) {
    copy("a", destination);
    CHECK(read_file(written) == "hello");
  }
}

TEST_CASE_METHOD(CopyFixture, "a file can be uploaded without permission to list") {
  sandbox.write("a", "hello");
  for (const int status : {403, 404, 200}) transport.reply({.status = status});

  CHECK(copy("a", "gs://bkt/b") == "1 copied, 0 skipped");
  CHECK(sent(2).url.ends_with("?name=b&uploadType=multipart"));
}

TEST_CASE_METHOD(CopyFixture, "a copy that makes no sense is refused") {
  sandbox.write("in/a", "");
  sandbox.write("file", "");
  const std::vector<Strings> rows{
      {"absent", "out", "there is nothing at absent"},
      {"in/*", "out", "there is nothing at in/* | wildcards are not supported; name the folder"},
      {"in", "in/sub", "cannot copy a folder into itself"},
      {"in", "file", "file is a file, and cannot hold a folder's contents"},
      {"file", "/dev/stdout", "/dev/stdout is not a regular file | copy to a file, and read that"},
  };
  for (const auto& row : rows) CHECK(refusal([&] { copy(row[0], row[1]); }) == row[2]);
}

TEST_CASE_METHOD(CopyFixture, "a name that is too long for this machine does not stop the other files") {
  const std::string too_long(300, 'n');
  serve_bucket({"a", too_long, "sub/" + too_long + "/b", "z"});

  CHECK(refusal([&] { copy("gs://bkt", "out"); }) ==
        "2 names such as '" + too_long + "' cannot be written under out, so only the other files were copied | " +
            "the name is too long for this file system; copy the file by itself, to another name");
  CHECK(list_folder("out") == Strings{"a", "z"});
  REQUIRE(reporter.lines.size() == 1);
  CHECK(reporter.lines[0].starts_with("left out 'sub/" + too_long + "/b': the name is too long"));
}

TEST_CASE_METHOD(CopyFixture, "a file that is saved again after the listing is not copied as it was listed") {
  const std::string listed = GENERATE("", "old");
  // Larger files are copied first.
  sandbox.write("in/first", std::string(2 * kMiB, 'x'));
  sandbox.write("in/second", listed);
  const auto time = std::filesystem::last_write_time("in/second");
  const auto save_again = [&](const CopyProgress& progress) {
    if (progress.copied_files > 0) return;
    sandbox.write("in/second", "new");
    std::filesystem::last_write_time("in/second", time + std::chrono::milliseconds(1));
  };

  CHECK(refusal([&] { copy_tree(context.stores, "in", "out", save_again); }) ==
        "in/second changed while it was being read | try again");
  CHECK(list_folder("out") == Strings{"first"});
}

TEST_CASE_METHOD(CopyFixture, "a local name like a mistyped URI is read, but is written only if it starts with ./") {
  sandbox.write("f", "hello");
  CHECK(refusal([&] { copy("f", "gs:bkt/x"); }).starts_with("'gs:bkt/x' is missing two slashes"));
  CHECK(copy("f", "./gs:bkt/x") == "1 copied, 0 skipped");
  CHECK(copy("gs:bkt", "out") == "1 copied, 0 skipped");
}

}  // namespace train
