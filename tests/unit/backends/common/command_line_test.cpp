#include "backends/common/command_line.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a command line's words are quoted, with each mount path replaced by its expression") {
  const CommandLineBuilder builder(shell_quote, {{"/data", "$DATA"}, {"/data/cache", "$CACHE"}});
  const StringMap words{
      {"", "''"},
      {"two words", "'two words'"},
      {"/data", "$DATA"},
      {"--in=/data/a b", "--in=$DATA'/a b'"},
      {"/data/cache/x,/data/y", "$CACHE/x,$DATA/y"},
      {"/database", "/database"},
      {"/old/data", "/old/data"},
  };
  for (const auto& [text, expected] : words) CHECK(builder.word(text) == expected);

  CHECK(builder.is_plain("two words"));
  for (const auto* value : {"", "$HOME", "/data/x"}) CHECK_FALSE(builder.is_plain(value));
}

TEST_CASE("a command line's launcher options name the code, remote packages and text files") {
  Job job{.spec = spec_from_yaml("{name: a, shell: 'true', mounts: [{source: 's3://bucket', path: /data}]}"),
          .bundle = {.remote_files = {{"a.whl", "s3://bucket/dist/a.whl"}}, .text_files = {"my conf.yaml"}},
          .archive = Archive{.digest = "abc"}};
  const CommandLineBuilder builder(shell_quote, {{"/data", "$DATA"}});

  CHECK(builder.options(job, job.spec, job.spec.mounts) ==
        "--roles chief:1 --report 'exited with code' --digest abc --from $DATA/dist/a.whl --fetch a.whl "
        "--text 'my conf.yaml' --move /data=$DATA");
}

TEST_CASE("a remote package is mounted read-only, or refused if it cannot be") {
  std::vector<Mount> mounts;
  const auto mount = [&](const std::string& location) {
    mount_packages(mounts, {.bundle = {.remote_files = {{"a.whl", location}}}}, {Uri::Kind::s3});
  };

  mount("s3://bucket/a.whl");
  REQUIRE(mounts.size() == 1);
  CHECK(mounts[0].source == "s3://bucket");
  CHECK(mounts[0].read_only);
  for (const std::string location : {"gs://bucket/a.whl", "https://example.test/a.whl"}) {
    CHECK(
        refusal([&] { mount(location); }).starts_with("this backend's replicas cannot reach the package " + location));
  }
}

TEST_CASE("with one machine size, every role gets the most GPUs, CPUs and memory that any asks for") {
  const auto spec = spec_from_yaml(
      "{name: a, shell: 'true', roles: {chief: {cpu: 8, memory: 1Gi}, worker: {cpu: 2, memory: 4Gi, accelerator: "
      "{count: 1}}}}");
  Notices notices;
  const auto shaped = with_one_machine_size(spec, "x", notices);

  const Size expected{.millicpus = 8000, .memory_bytes = std::int64_t{4} << 30, .accelerator = {.count = 1}};
  for (const auto& [kind, role] : shaped.roles) CHECK(role.size == expected);
  Recorder reporter;
  notices.flush(reporter, true);
  CHECK(reporter.lines == Strings{"backend x has one machine size for all replicas, so each gets the most GPUs, CPUs "
                                  "and memory that any role asks for"});
}

TEST_CASE("with one command, roles that differ in program, arguments or variables are refused") {
  for (const std::string difference : {"shell: other", "args: [x]", "env: {A: b}"}) {
    const auto spec = spec_from_yaml("{name: a, shell: 'true', roles: {chief: {}, worker: {" + difference + "}}}");
    Notices notices;
    CHECK(refusal([&] { with_one_machine_size(spec, "x", notices); }) ==
          "backend x runs one command on all replicas, and this job's roles differ | let the program tell them apart "
          "by TRAIN_ROLE");
  }
}

}  // namespace train
