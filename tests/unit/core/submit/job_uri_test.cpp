#include "core/submit/job_uri.hpp"

#include "unit/support/testing.hpp"

namespace train {
namespace {

std::string located(const std::string& text, const std::string& job_dir, Value spec = {}) {
  JobStatus job;
  job.name = "j";
  job.job_dir = job_dir;
  job.record = Map{{"spec", std::move(spec)}};
  return locate_in_job_dir(parse_job_uri(text).value_or(JobUri()), job);
}

}  // namespace

TEST_CASE("a job URI is a path in the job dir") {
  CHECK(located("job://j", "s3://b/run") == "s3://b/run/");
  CHECK(located("job://j//a/./b", "/out") == "/out/a/b");
  CHECK(located("job://j/a #/", "https://a.blob.core.windows.net/c") == "https://a.blob.core.windows.net/c/a%20%23/");
}

TEST_CASE("a job URI says why it leads nowhere") {
  CHECK(contains(refusal([] { located("job://j", "", Map{{"name", "j"}}); }), "job j has no job dir"));
  CHECK(contains(refusal([] { located("job://j", "", Map{{"jobDir", "/out"}}); }), "on each replica's own disk"));
  CHECK(contains(refusal([] { parse_job_uri("job:///a"); }), "names no job"));
  CHECK(contains(refusal([] { parse_job_uri("job://j/a/../b"); }), "must stay inside the job dir"));
}

}  // namespace train
