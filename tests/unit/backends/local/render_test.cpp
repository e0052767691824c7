#include "backends/local/render.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a local job is rendered as each role's command, variables and launcher options") {
  const Sandbox sandbox;
  const auto rendered = render_job_file("local", R"(
name: pair
framework: pytorch
module: trainer.task
args: [--epochs, "5"]
jobDir: /results
env: {MODE: fast}
roles: {chief: {}, worker: {replicas: 2}}
)",
                                        {{"python", "python3.11"}});

  check_golden("local/two-roles.yaml", rendered.text());
  CHECK(rendered.plan.submit_only_steps == Strings{"choose free ports"});
}

TEST_CASE("a local job runs the Python that was found, or else the one that was named") {
  const Job job{.spec = spec_from_yaml("{name: a, module: task}")};
  const auto python_of = [&](const local::Settings& settings, const local::Facts& facts) {
    return local::render(job, settings, facts).body["roles"]["chief"]["command"].first().text();
  };

  CHECK(python_of({}, {}) == "python3");
  CHECK(python_of({.python = "pypy"}, {}) == "pypy");
  CHECK(python_of({.python = "pypy"}, {.python_path = "/opt/pypy"}) == "/opt/pypy");
}

TEST_CASE("the local backend refuses what it cannot run") {
  const Sandbox sandbox;
  sandbox.write("task.py", "");

  CHECK(refusal([] { render_job_file("local", "{name: a, shell: 'true', roles: {worker: {replicas: 257}}}"); }) ==
        "257 replicas are more than the limit of 256 on this machine");
  CHECK(refusal([] { render_job_file("local", "{name: a, script: task.py}", {{"work-dir", "."}}); }) ==
        "--work-dir runs code where it is, and this job also sends code | remove one of the two");
}

TEST_CASE("a local job that fetches packages says that it does not run in --work-dir") {
  const Sandbox sandbox;
  const auto messages = [](const std::string& keys) {
    return render_job_file("local", "name: a\nshell: 'true'\n" + keys, {{"work-dir", "."}}).messages;
  };

  CHECK(messages("code: {packages: [https://host.test/b.whl]}") ==
        Strings{"--work-dir is ignored, because the job runs in the folder that its packages are fetched to"});
  CHECK(messages("").empty());
}

TEST_CASE("a local dry run warns of an argument that names a file which is not sent") {
  const Sandbox sandbox;
  sandbox.write("task.py", "");
  const auto data = sandbox.write("data/train.csv", "");
  const auto messages = [](const std::string& keys) { return render_job_file("local", "name: a\n" + keys).messages; };

  CHECK(messages("script: task.py\nargs: [--in=./data/train.csv]") ==
        Strings{"the job runs in a copy of its code, which does not include data/train.csv; use the absolute path " +
                data});
  CHECK(messages("script: task.py\nargs: [task.py, data, data/missing.csv, " + data + "]").empty());
  CHECK(messages("command: [cat]\nargs: [data/train.csv]").empty());
}

TEST_CASE("a local job's relative paths start from its start folder") {
  const Sandbox sandbox;
  sandbox.write("project/sub/sent.txt", "");
  sandbox.write("project/sub/data.csv.md5", "");
  sandbox.write("project/.gcloudignore", "data.csv\n");
  const auto data = sandbox.write("project/sub/data.csv", "");

  const auto rendered =
      render_job_file("local", "{name: a, command: [cat, sent.txt, data.csv], code: {source: project, startIn: sub}}");
  const std::string start = "the job runs in a copy of its code, which does not include ";
  CHECK(contains(rendered.messages, start + "data.csv; use the absolute path " + data));
  CHECK_FALSE(contains(join(rendered.messages, "\n"), "sent.txt"));
}

TEST_CASE("a local job's copied mounts are in its own folder, but its job dir stays where it is") {
  const Job job{.spec = spec_from_yaml(R"(
name: a
command: [cat, /data/x, /database, /data/results/y]
env: {IN: /data}
jobDir: /data/results
saveDirs: [/data/cache, out/ckpt]
mounts: [{source: "s3://bucket/in", path: /data, mode: copy}]
)")};
  const auto body = local::render(job, {.jobs_folder = "/jobs"}, {}).body;

  CHECK(body["roles"]["chief"]["command"].texts() ==
        Strings{"cat", "/jobs/a/copies/data/x", "/database", "/data/results/y"});
  CHECK(body["roles"]["chief"]["env"]["IN"].text() == "/jobs/a/copies/data");
  CHECK(body["copies"].first()["folder"].text() == "/jobs/a/copies/data");
  CHECK(body["saveDirs"].first().text_map() ==
        StringMap{{"path", "/data/cache"}, {"folder", "/jobs/a/copies/data/cache"}, {"savedAs", "cache"}});
}

TEST_CASE("the local backend refuses to save to a job dir that it cannot open") {
  const Job job{.spec = spec_from_yaml("{name: a, shell: 'true', jobDir: 'hdfs://host/out', saveDirs: [ckpt]}")};
  CHECK(refusal([&] { local::render(job, {}, {}); }) ==
        "--save-dir: train cannot write to the job dir hdfs://host/out | "
        "set --job-dir to a folder, or to S3, GCS or Azure storage");
}

}  // namespace train
