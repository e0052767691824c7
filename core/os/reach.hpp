#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/error.hpp"
#include "core/os/paths.hpp"

// A project may be a stranger's repository, so nothing in it may lead to the user's other files: no path in
// .train.yaml, no symbolic link, no include. Every such path is checked here before it is read or sent.
namespace train {

// The part of this machine that a project's files may refer to: the project itself, and what the user allows.
class Reach {
 public:
  enum class Links : std::uint8_t { all, to_folders };

  explicit Reach(const Path& root, const Strings& allowed = {});
  // For a folder of code. The root is its repository, else the current folder if that holds it, else `folder` itself.
  static Reach around(const Path& folder, const Strings& allowed = {});

  // Adds a file, or a folder with all that is in it.
  void allow(const Path& path);

  // These follow symbolic links, also broken ones. A path that cannot be followed to its end is outside.
  [[nodiscard]] bool includes(const Path& path) const;
  [[nodiscard]] bool has_file(const Path& path) const { return is_file(path) && includes(path); }
  // The same as `includes`, without what the user allows.
  [[nodiscard]] bool is_in_project(const Path& path) const;
  // Whether `path` is in the project by its name, but a link takes it out of reach.
  [[nodiscard]] bool is_link_out(const Path& path) const;
  // Such a link at any depth below `top`, which may be a file or missing.
  [[nodiscard]] std::optional<std::string> find_link_out(const Path& top, Links links) const;

  // Throws unless `path` is included.
  void require(const Path& path) const;

 private:
  // Real paths.
  std::string root_;
  Strings allowed_;
};

// What the user and a project's .train.yaml have said about the reach of a job's code.
struct ReachOptions {
  // From --allow-outside.
  Strings allowed;
  // Set if .train.yaml named the package. The folders above the package then count only within this reach.
  std::optional<Reach> of_package;
};

// The deepest folder above `path` that is reached without following a link.
std::string folder_before_links(const std::string& path);

// The flag that brings `path` within reach, with its value.
std::string flag_that_allows(const Path& path);

}  // namespace train
