#include "core/storage/listing.hpp"

#include <map>

#include "core/base/percent.hpp"
#include "core/document/json.hpp"
#include "core/http/url.hpp"
#include "unit/core/storage/store_fixture.hpp"

namespace train {
namespace {

struct ListingFixture : StoreFixture {
  // gs://bkt holds objects of these names and sizes.
  void serve_objects(const std::map<std::string, int>& sizes) {
    transport.otherwise([sizes](const SentRequest& request) {
      const auto url = parse_url(request.url);
      const auto name = url_decode(cut(url.path, "/o/").second);
      if (name.empty()) return Response{.status = 200, .body = to_json(page_of(sizes, decode_query(url.query)))};
      if (!sizes.contains(name)) return Response{.status = 404};
      return Response{.status = 200, .body = to_json(Map{{"size", sizes.at(name)}})};
    });
  }

  static Value page_of(const std::map<std::string, int>& sizes, const StringMap& query) {
    const auto prefix = lookup(query, "prefix");
    Value page = Map();
    for (const auto& [name, size] : sizes) {
      if (!name.starts_with(prefix)) continue;
      const auto slash = name.find('/', prefix.size());
      if (query.contains("delimiter") && slash != std::string::npos) {
        page.slot("prefixes").push(name.substr(0, slash + 1));
      } else {
        page.slot("items").push(Map{{"name", name}, {"size", size}});
      }
    }
    return page;
  }

  Strings ls(const std::string& location, bool recursive = false) {
    Strings lines;
    for (const auto& entry : list_location(context.stores, location, recursive)) lines.push_back(describe_entry(entry));
    return lines;
  }
};

}  // namespace

TEST_CASE_METHOD(ListingFixture, "a location is listed sorted by name, and only a bucket's root is empty by itself") {
  serve_objects({{"d/b", 1}, {"d/a/x", 2}, {"d/empty", 0}});
  CHECK(ls("gs://bkt/d") == Strings{"a/", "b 1", "empty 0"});
  CHECK(ls("gs://bkt/d/", true) == Strings{"a/x 2", "b 1", "empty 0"});
  CHECK(ls("gs://bkt/d/empty") == Strings{"empty 0"});

  serve_objects({});
  CHECK(ls("gs://bkt").empty());
  CHECK(refusal([&] { ls("gs://bkt/d/"); }) == "there is nothing at gs://bkt/d");
}

TEST_CASE_METHOD(ListingFixture, "every kind of marker stands for its folder") {
  const std::string marker = GENERATE("run/model", "run/model/", "run/model_$folder$", "run/model/_$folder$");
  serve_objects({{marker, 0}, {"run/model-2", 0}, {"run/model/weights", 1}});

  CHECK(ls("gs://bkt/run") == Strings{"model/", "model-2 0"});
  CHECK(ls("gs://bkt/run", true) == Strings{"model-2 0", "model/weights 1"});
  CHECK(ls("gs://bkt/run/model") == Strings{"weights 1"});
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(ListingFixture, "a marker with nothing below it is an empty folder") {
  const std::string marker = GENERATE("run/model/", "run/model_$folder$");
  std::map<std::string, int> objects{{marker, 0}};
  const bool has_bare_marker_too = GENERATE(false, true);
  if (has_bare_marker_too) objects["run/model"] = 0;
  serve_objects(objects);

  CHECK(ls("gs://bkt/run") == Strings{"model/"});
  CHECK(ls("gs://bkt/run", true).empty());
  CHECK(ls("gs://bkt/run/model").empty());
}

TEST_CASE_METHOD(ListingFixture, "an object that holds data is never taken for a marker") {
  serve_objects({{"a", 1}, {"a/x", 2}, {"b_$folder$", 3}, {"c/", 4}});

  CHECK(ls("gs://bkt") == Strings{"a 1", "a/", "b_$folder$ 3", "c/"});
  CHECK(ls("gs://bkt", true) == Strings{"a 1", "a/x 2", "b_$folder$ 3"});
  CHECK(ls("gs://bkt/a") == Strings{"a 1"});
  CHECK(ls("gs://bkt/a/") == Strings{"x 2"});
  CHECK(reporter.lines ==
        Strings{"left out gs://bkt/c/: it holds 4 B, but a name that ends in a slash is a folder's",
                "gs://bkt/a is both a file and a folder; using the file. For the folder, write gs://bkt/a/"});
}

TEST_CASE("the unfinished files of a replica that was killed while saving are known by name") {
  for (const auto* name : {".train-partial-a1B2c3-", ".train-partial-a1B2c3-7"}) CHECK(is_partial_name(name));
  for (const auto* name : {".train-partial-a1B2c3", ".train-partial-a1B2c3-x", ".train-partial-old-1"})
    CHECK_FALSE(is_partial_name(name));
}

TEST_CASE_METHOD(ListingFixture, "such a file is left out of a bucket too, which the replica may have mounted") {
  serve_objects({{"run/model", 1}, {"run/.train-partial-a1B2c3-0", 2}});
  CHECK(ls("gs://bkt/run") == Strings{"model 1"});
}

TEST_CASE_METHOD(ListingFixture, "of local files, only train's own unfinished ones are left out, with a warning") {
  for (const auto* name : {"d/.train-partial-0123456789ab", "d/.train-partial-notes", "d/x_$folder$"}) {
    sandbox.write(name, "");
  }

  CHECK(ls("d") == Strings{".train-partial-notes 0", "x_$folder$ 0"});
  CHECK(reporter.lines == Strings{"left out d/.train-partial-0123456789ab: an unfinished file of another copy"});
}

}  // namespace train
