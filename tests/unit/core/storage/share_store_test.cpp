#include "core/storage/copy_file.hpp"
#include "unit/core/storage/store_fixture.hpp"

namespace train {
namespace {

struct ShareFixture : StoreFixture {
  void reply_with_entries(const std::string& entries) {
    transport.reply(
        {.status = 200, .body = "<EnumerationResults><Entries>" + entries + "</Entries></EnumerationResults>"});
  }

  void reply_with_statuses(const std::vector<int>& statuses) {
    for (const int status : statuses) transport.reply({.status = status});
  }

  // The requests, without the share's URL, and with TEMP for a temporary name.
  [[nodiscard]] Strings steps() const {
    const std::string prefix = ".train-partial-";
    Strings lines;
    for (const auto& line : request_lines()) {
      auto step = replace_all(line, url + "/", "");
      const auto partial = step.find(prefix);
      if (partial != std::string::npos) step.replace(partial, prefix.size() + 12, "TEMP");
      lines.push_back(step);
    }
    return lines;
  }

  std::string url = "https://acct.file.core.windows.net/box";
  Store& store = open(url);
};

}  // namespace

TEST_CASE_METHOD(ShareFixture, "a share is listed directory by directory") {
  const std::string top =
      "<File><Name>a</Name><Properties><Content-Length>5</Content-Length></Properties></File>"
      "<Directory><Name>sub</Name></Directory>";
  reply_with_entries(top);
  reply_with_entries("<File><Name Encoded=\"true\">b%EF%BF%BE</Name></File>");
  CHECK(listing(store, "d", true) == Strings{"a 5", "sub/b\xEF\xBF\xBE 0"});
  CHECK(steps() == Strings{"GET d?comp=list&restype=directory", "GET d/sub?comp=list&restype=directory"});

  reply_with_entries(top);
  CHECK(listing(store, "d", false) == Strings{"a 5", "sub/"});
}

TEST_CASE_METHOD(ShareFixture, "a missing directory is empty, but a missing share is an error") {
  transport.reply({.status = 404, .headers = {{"x-ms-error-code", "ResourceNotFound"}}});
  CHECK(listing(store, "d", true).empty());

  transport.reply({.status = 404, .headers = {{"x-ms-error-code", "ShareNotFound"}}});
  CHECK(refusal([&] { listing(store, "d", true); }) == "cannot read " + url + ": there is no such share (HTTP 404)");
}

TEST_CASE_METHOD(ShareFixture, "a file in a share is written under a temporary name, in directories made once") {
  transport.reply({.status = 409});
  accept_all_requests();

  store.write("d/e/a", "hello", md5("hello"));
  store.write("d/empty", "", md5(""));

  CHECK(steps() == Strings{"PUT d?restype=directory", "PUT d/e?restype=directory", "PUT d/e/TEMP",
                           "PUT d/e/TEMP?comp=range", "PUT d/e/TEMP?comp=properties", "PUT d/e/a?comp=rename",
                           "PUT d/TEMP", "PUT d/TEMP?comp=properties", "PUT d/empty?comp=rename"});
  CHECK(sent(2).headers.at("x-ms-content-length") == "5");
  CHECK(sent(3).headers.at("x-ms-range") == "bytes=0-4");
  CHECK(sent(4).headers.at("x-ms-content-md5") == kHelloMd5Base64);
  CHECK(sent(5).headers.at("x-ms-file-rename-source") == sent(2).url);
}

TEST_CASE_METHOD(ShareFixture, "a failed write to a share deletes its temporary file") {
  reply_with_statuses({201, 413, 202});

  CHECK(refusal([&] { store.write("a", "hello", md5("hello")); }).ends_with("(HTTP 413)"));
  CHECK(steps() == Strings{"PUT TEMP", "PUT TEMP?comp=range", "DELETE TEMP"});
}

TEST_CASE_METHOD(ShareFixture, "a rename whose reply was lost counts as done") {
  reply_with_statuses({201, 201, 200, 404});
  transport.reply({.status = 200, .headers = {{"content-md5", kHelloMd5Base64}}});

  store.write("a", "hello", md5("hello"));

  CHECK(steps().back() == "HEAD a");
}

TEST_CASE_METHOD(ShareFixture, "a share that cannot rename gets the file again under its own name") {
  reply_with_statuses({201, 201, 200, 400, 404});
  accept_all_requests();

  copy_file(source_of("hello", "text"), store, "a");

  CHECK(steps() == Strings{"PUT TEMP", "PUT TEMP?comp=range", "PUT TEMP?comp=properties", "PUT a?comp=rename", "HEAD a",
                           "DELETE TEMP", "PUT a", "PUT a?comp=range", "PUT a?comp=properties"});
}

TEST_CASE_METHOD(ShareFixture, "a name that a share cannot hold is refused before any request") {
  for (const std::string path : {"a:b", "a?", "a\\b", "dir./a", "a."}) {
    const auto message = refusal([&] { store.write(path, "", md5("")); });
    CHECK(message.starts_with(path + " is not a valid file name in an Azure file share"));
  }
}

}  // namespace train
