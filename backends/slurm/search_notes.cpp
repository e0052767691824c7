#include "backends/slurm/search_notes.hpp"

#include <fmt/format.h>

#include "backends/common/staging.hpp"
#include "backends/slurm/cluster_store.hpp"
#include "backends/slurm/submit.hpp"
#include "core/document/json.hpp"
#include "core/os/random.hpp"
#include "core/spec/names.hpp"

namespace train::slurm {
namespace {

// A note is JSON on one line.
class ClusterNotes : public SearchNotes {
 public:
  ClusterNotes(LoginNode& node, const std::string& search_name) : node_(node), name_(dns_name(search_name)) {}

  std::optional<std::string> read(const std::string& key) override {
    auto text = node_.require(in_folder(fmt::format("[ ! -f {0}.json ] || cat {0}.json", key)), kReading);
    return text.empty() ? std::nullopt : std::optional(std::move(text));
  }

  StringMap read_all() override {
    StringMap notes;
    for (const auto& line : split(node_.require(in_folder("grep -asH '' ./*.json; exit 0"), kReading), "\n")) {
      const auto [file, text] = cut(line, ":");
      if (!text.empty()) notes[Path(file).stem()] = text;
    }
    return notes;
  }

  bool add(const std::string& key, const std::string& text) override {
    const auto create =
        key == kSearchNote ? fmt::format("(umask 077 && mkdir -p {}) || exit\n", shell_quote(folder())) : "";
    // Unlike a rename, a link does not replace what is there.
    const auto script = fmt::format("cat >{0} || exit\nif ln {0} {1}.json 2>/dev/null; then echo added; fi\nrm {0}",
                                    hidden_name(), key);
    return !node_.require(create + in_folder(script), kWriting, text).empty();
  }

  void replace(const std::string& key, const std::string& text) override {
    node_.require(in_folder(fmt::format("cat >{0} && mv {0} {1}.json", hidden_name(), key)), kWriting, text);
  }

  void remove_all() override {
    node_.require(in_folder(fmt::format("cd .. && mv -T {0} {1} && rm -rf {1}", name_, hidden_name())), kWriting);
  }

  void keep_code(const Archive& archive) override {
    node_.require(
        in_folder(fmt::format("ln -f {0} code.tar.gz || cp {0} code.tar.gz", shell_quote(store_code(node_, archive)))),
        kWriting);
  }

  std::optional<Archive> fetch_code(const JobStatus&) override {
    return download_code(*make_cluster_store(node_, folder()), "code.tar.gz");
  }

 private:
  static constexpr const char* kReading = "read the search's notes";
  static constexpr const char* kWriting = "write the search's notes";

  static std::string hidden_name() { return "." + random_hex(16); }
  std::string folder() { return node_.path_of("searches/" + name_); }
  // It does nothing if the search has been deleted.
  std::string in_folder(const std::string& script) {
    return fmt::format("cd {} 2>/dev/null || exit 0\n{}", shell_quote(folder()), script);
  }

  LoginNode& node_;
  std::string name_;
};

}  // namespace

std::unique_ptr<SearchNotes> notes_on_cluster(LoginNode& node, const std::string& search_name) {
  return std::make_unique<ClusterNotes>(node, search_name);
}

Strings searches_on_cluster(LoginNode& node) {
  Strings names;
  const auto script = fmt::format("grep -ash '' {}/*/{}.json", shell_quote(node.path_of("searches")), kSearchNote);
  for (const auto& line : split(node.run(script).output, "\n")) {
    if (const auto note = parse_json(line)) names.push_back((*note)["name"].text());
  }
  return names;
}

}  // namespace train::slurm
