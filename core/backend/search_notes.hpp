#pragma once

#include <optional>
#include <string>

#include "core/backend/job.hpp"
#include "core/backend/status.hpp"

namespace train {

// Where one search that train steers keeps its state: short texts by key, which any number of processes on any
// machine read and write at once. A key has only lower-case letters, digits and dashes.
class SearchNotes {
 public:
  virtual ~SearchNotes() = default;

  virtual std::optional<std::string> read(const std::string& key) = 0;
  virtual StringMap read_all() = 0;
  // False, with nothing changed, if there is such a note already.
  virtual bool add(const std::string& key, const std::string& text) = 0;
  virtual void replace(const std::string& key, const std::string& text) = 0;
  // Also removes the code.
  virtual void remove_all() = 0;

  // For a service on which the code would otherwise go with the last trial's job.
  virtual void keep_code(const Archive& /*archive*/) {}
  // Nothing if only the trials' jobs have it.
  virtual std::optional<Archive> fetch_code(const JobStatus& /*search*/) { return std::nullopt; }
};

// The note that makes a search exist. It is added first, and removed last.
constexpr const char* kSearchNote = "search";

}  // namespace train
