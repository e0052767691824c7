#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "core/base/text.hpp"
#include "core/storage/uri.hpp"

namespace train {

// The files that a copy reads, so that it can tell whether a write would land on one, however the two are spelled.
class SourceFiles {
 public:
  // `names` are relative to `folder`.
  SourceFiles(Uri folder, Strings names);

  // The name of a file that writing `target` would replace, or cut off by replacing a symbolic link that leads to it.
  std::optional<std::string> replaced_by(const Uri& target);

 private:
  void index();
  void add_local_route(const std::string& path, const std::string& name);

  Uri folder_;
  Strings names_;
  // Filled at the first need, which most copies never have.
  bool is_indexed_ = false;
  std::unordered_map<std::string, std::string> name_by_identity_;
  std::unordered_set<std::string> visited_paths_;
};

// Whether two locations in a bucket, container or share are surely one file.
bool is_same_remote_file(const Uri& a, const Uri& b);

}  // namespace train
