#include "backends/local/transfers/folder_saver.hpp"

#include "unit/support/fakes.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct FolderSaverFixture : FakeWorld {
  local::FolderSaver saver_of(const std::string& source, const std::string& target) {
    return {context.stores, {.name = source, .source = source, .target = {.path = target}}, {.path = "out"}};
  }

  Sandbox sandbox;
};

}  // namespace

TEST_CASE_METHOD(FolderSaverFixture, "a local save updates the job dir, and deletes nothing from it") {
  auto saver = saver_of("ckpt", "out/ckpt");
  CHECK(saver.save() == 0);
  sandbox.write("ckpt/1/model", "first");
  sandbox.write("ckpt/latest", "1");
  CHECK(saver.save() == 2);
  remove_tree("ckpt/1");
  sandbox.write("ckpt/latest", "2");
  saver.save();

  CHECK(read_file("out/ckpt/1/model") == "first");
  CHECK(read_file("out/ckpt/latest") == "2");
}

TEST_CASE_METHOD(FolderSaverFixture, "a local save goes on after a file that fails") {
  sandbox.write("ckpt/a", "");
  sandbox.write("ckpt/z", std::string(5'000'000, 'z'));
  make_folders("out/ckpt/a");

  CHECK(refusal([&] { saver_of("ckpt", "out/ckpt").save(); }) ==
        "cannot write out/ckpt/a: it exists, and is not a regular file");
  CHECK(is_file("out/ckpt/z"));
}

TEST_CASE_METHOD(FolderSaverFixture, "a local job dir is not saved into itself") {
  sandbox.write("model", "");
  auto saver = saver_of(".", "out");
  saver.save();
  saver.save();

  CHECK(list_folder("out") == Strings{"model"});
}

}  // namespace train
