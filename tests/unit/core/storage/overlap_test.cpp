#include "core/storage/overlap.hpp"

#include <filesystem>
#include <random>

#include "core/os/files.hpp"
#include "core/storage/copy_tree.hpp"
#include "unit/core/storage/store_fixture.hpp"

namespace train {
namespace {

namespace fs = std::filesystem;

// The content of each file under `folder`, by its relative path. Links are followed.
StringMap contents_under(const std::string& folder) {
  StringMap contents;
  for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
    if (entry.is_regular_file()) contents[entry.path().lexically_relative(folder)] = read_file(entry.path());
  }
  return contents;
}

// A random tree under data/. It has so few names that a copy within it often lands on its own source.
class RandomTree {
 public:
  RandomTree(const Sandbox& sandbox, unsigned seed) : random_(seed) {
    remove_tree("data");
    remove_tree("links");
    make_folders("links");
    for (const auto& folder : folders_) make_folders(folder);

    Strings files;
    for (int count = 0; count < 8; ++count) {
      files.push_back(pick(folders_) + "/" + pick({"f", "g"}));
      // Some files are equal, as after an earlier copy.
      sandbox.write(files.back(), "content " + std::to_string(random_() % 6));
    }

    std::error_code name_is_taken;
    fs::create_hard_link(pick(files), pick(folders_) + "/" + pick({"f", "h"}), name_is_taken);
    for (int count = 0; count < 2; ++count) {
      fs::create_symlink(absolute_path(pick(files)), pick(folders_) + "/" + pick({"g", "h"}), name_is_taken);
    }
    // These folders have no folders in them, so there is no loop.
    fs::create_directory_symlink(absolute_path(pick({"data/a/a/a", "data/a/b"})),
                                 pick({"data/h", "data/a/h", "data/b/a"}), name_is_taken);
  }

  // One of the folders, in one of several spellings.
  std::string any_folder() {
    const auto folder = pick(folders_);
    const auto link = "links/" + std::to_string(random_());
    fs::create_directory_symlink("../" + folder, link);
    return pick({folder, folder + "/", "./" + folder + "/.", absolute_path(folder), link,
                 link + "/../" + base_name(folder), "links/../" + folder});
  }

 private:
  std::string pick(const Strings& choices) { return choices[random_() % choices.size()]; }

  std::mt19937 random_;
  Strings folders_{"data", "data/a", "data/a/a", "data/a/a/a", "data/a/b", "data/b"};
};

struct OverlapFixture : StoreFixture {
  std::string outcome_of_copy(const std::string& from, const std::string& to) {
    return refusal([&] { copy_tree(context.stores, from, to, [](const CopyProgress&) {}); });
  }
};

}  // namespace

TEST_CASE_METHOD(OverlapFixture, "any copy between overlapping folders keeps all content, or is refused") {
  int whole_copies = 0;
  int refusals = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    RandomTree tree(sandbox, seed);
    const auto from = tree.any_folder();
    const auto to = tree.any_folder();
    const auto everything = contents_under("data");
    const auto source = contents_under(from);

    const auto outcome = outcome_of_copy(from, to);

    CAPTURE(seed, from, to, outcome);
    REQUIRE_FALSE(contains(outcome, "changed while"));
    for (const auto& [name, content] : source) REQUIRE(read_file(join_path(from, name)) == content);
    if (outcome == "no error") {
      ++whole_copies;
      for (const auto& [name, content] : source) REQUIRE(read_file(join_path(to, name)) == content);
    } else if (contains(outcome, "would overwrite") || contains(outcome, "into itself")) {
      ++refusals;
      REQUIRE(contents_under("data") == everything);
    }
  }
  CHECK(whole_copies > 50);
  CHECK(refusals > 50);
}

TEST_CASE_METHOD(OverlapFixture, "a copy into the parent folder is refused only if it would change a source file") {
  sandbox.write("data/a/a/f", "innermost");
  CHECK(outcome_of_copy("data/a", "data") == "no error");
  CHECK(outcome_of_copy("data/a", "data") == "no error");

  sandbox.write("data/a/f", "inner");
  CHECK(outcome_of_copy("data/a", "data") ==
        "copying data/a/a/f to data/a/f would overwrite the source file data/a/f, so nothing was copied | "
        "copy to a folder that does not overlap the source, and from there to data");
}

TEST_CASE_METHOD(OverlapFixture, "a hard link to a source file is replaced, and the source stays") {
  // Larger files are copied first, so the link goes before its other name is read.
  const std::string large(2 * kMiB, 'x');
  sandbox.write("run/latest", large);
  sandbox.write("run/previous", "old");
  make_folders("snapshot");
  fs::create_hard_link("run/previous", "snapshot/latest");

  CHECK(outcome_of_copy("run", "snapshot") == "no error");
  CHECK(contents_under("run") == StringMap{{"latest", large}, {"previous", "old"}});
  CHECK(contents_under("snapshot") == contents_under("run"));
}

TEST_CASE("a source file in a store is recognised in every spelling") {
  const std::string blob = "https://acct.blob.core.windows.net/box";
  const std::string share = "https://acct.file.core.windows.net/box";
  // The source's store, a target, and whether that is the source file d/é.
  const std::vector<Strings> rows{
      {"s3://b", "S3://b//d/é", "yes"},
      {"s3://b", "s3://b/D/é", "no"},
      {"s3://b", "s3://b/d//é", "no"},
      {"s3://b", "s3://c/d/é", "no"},
      {"s3://b", "gs://b/d/é", "no"},
      {blob, "wasbs://box@ACCT.blob.core.windows.net/d/%C3%A9?sig=x", "yes"},
      {blob, "abfss://box@acct.dfs.core.windows.net/d/x/../é", "yes"},
      {blob, blob + "/D/é", "no"},
      {blob, share + "/d/é", "no"},
      {share, share + "/D./É", "yes"},
  };
  for (const auto& row : rows) {
    CAPTURE(row[1]);
    SourceFiles files(parse_uri(row[0] + "/d"), {"é"});
    CHECK(files.replaced_by(parse_uri(row[1])).has_value() == (row[2] == "yes"));
  }
}

}  // namespace train
