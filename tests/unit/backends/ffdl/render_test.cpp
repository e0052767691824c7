#include "backends/ffdl/render.hpp"

#include "core/submit/stage.hpp"
#include "unit/support/rendering.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

Rendered render_for_ffdl(const std::string& job_file) {
  return render_job_file("ffdl", job_file, {{"storage-endpoint", "http://s3.test"}});
}

const std::string kSmallestJob = "name: a\nimage: i\ncommand: [run]\njobDir: s3://results\n";

}  // namespace

TEST_CASE("ffdl renders a distributed job with a data bucket and a stock image") {
  const Sandbox sandbox;
  check_golden("ffdl/tensorflow.yaml", render_for_ffdl(R"(
name: census
framework: tensorflow
image: tensorflow/tensorflow:1.5.0-gpu-py3
command: [python, census.py]
args: [--data, /data/train, "it's $(HOME)\n"]
roles:
  chief: {cpu: 1500m, memory: 1G, accelerator: {type: nvidia-tesla-k80, count: 2}}
  worker: {replicas: 2}
  ps: {}
jobDir: s3://results/run
mounts: [{source: "s3://data/sets", path: /data}]
env: {MODE: fast}
labels: {team: vision}
region: eu-de
)")
                                           .text());
}

TEST_CASE("ffdl renders a job with a custom image, no size and one bucket") {
  const Sandbox sandbox;
  const auto rendered = render_for_ffdl(R"(
name: hello
image: registry.test:5000/hello
shell: echo hello
stagingBucket: s3://staging
)");
  check_golden("ffdl/custom.yaml", rendered.text());
  CHECK(rendered.messages ==
        Strings{"FfDL needs a size, so a learner gets 1 CPU and 4 GiB where --cpu and --memory do not say otherwise"});
}

TEST_CASE("ffdl fills in the S3 key, but not into a name that spells its placeholder") {
  const Sandbox sandbox;
  sandbox.set_variable("AWS_ACCESS_KEY_ID", "ffdl-key-id");
  sandbox.set_variable("AWS_SECRET_ACCESS_KEY", "ffdl-key-secret");
  auto plan = render_for_ffdl("{name: <the S3 secret key>, image: i, command: [run], jobDir: 's3://results'}").plan;
  FakeWorld world;
  stage(plan, world.context);

  const auto& connection = plan.body["data_stores"].first()["connection"];
  CHECK(connection["user_name"].text() == "ffdl-key-id");
  CHECK(connection["password"].text() == "ffdl-key-secret");
  CHECK(plan.body["name"].text() == "<the S3 secret key>");
}

TEST_CASE("ffdl warns that the log will show a presigned URL") {
  const Sandbox sandbox;
  const auto rendered = render_for_ffdl(kSmallestJob + "args: ['https://files.test/a?sig=ffdl-signature']");
  CHECK(contains(rendered.messages, "the command contains a presigned URL, and FfDL prints it to the job's log"));
}

TEST_CASE("ffdl refuses what its manifest cannot say") {
  const Sandbox sandbox;
  const StringMap cases{
      {"{name: a, image: i, command: [run]}",
       "an FfDL job needs a bucket | give --job-dir s3://BUCKET/PATH, or --mount source=s3://BUCKET,path=/data"},
      {"{name: a, command: [run], jobDir: 's3://results'}",
       "an FfDL job needs an image | give --image, or --runtime-version for one with TensorFlow"},
      {kSmallestJob + "mounts: [{source: 's3://one', path: /1}, {source: 's3://two', path: /2}]",
       "FfDL mounts one data bucket besides the job dir's, not both one and two"},
      {kSmallestJob + "args: [" + std::string(64 * kKiB, 'x') + ", " + std::string(64 * kKiB, 'y') + "]",
       "FfDL passes the whole command as one variable, and it is longer than 127 KiB | send long arguments with "
       "--file"},
  };
  for (const auto& row : cases) CHECK(refusal([&] { render_for_ffdl(row.first); }) == row.second);
}

}  // namespace train
