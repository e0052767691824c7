#include "cli/flags/splitting.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("lists split as in gcloud") {
  CHECK(split_list("a,b,") == Strings{"a", "b"});
  CHECK(split_list("a,, b") == Strings{"a", "", " b"});
  CHECK(split_list("^;^a,b;c") == Strings{"a,b", "c"});
  CHECK(split_list("").empty());
}

TEST_CASE("a mapping splits at the = that starts a location") {
  CHECK(split_mapping("gs://b/year=2020=s3://c/year=2020") == StringPair{"gs://b/year=2020", "s3://c/year=2020"});
  CHECK(split_mapping("gs://b=data") == StringPair{"gs://b", "data"});
  CHECK(contains(refusal([] { split_mapping("gs://b/a=1=data"); }), "cannot tell where TO starts"));
}

TEST_CASE("a file's name may hold a =") {
  CHECK(split_file("lr=0.1.cfg") == StringPair{"lr=0.1.cfg", ""});
  CHECK(split_file("lr=0.1.cfg=gs://b/lr=0.1.cfg") == StringPair{"lr=0.1.cfg", "gs://b/lr=0.1.cfg"});
  CHECK(split_file("a.cfg=/etc/a.cfg") == StringPair{"a.cfg", "/etc/a.cfg"});
}

}  // namespace train::cli
