#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/backend/capabilities.hpp"
#include "core/backend/job.hpp"
#include "core/backend/job_service.hpp"
#include "core/backend/native_file.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/setting.hpp"
#include "core/storage/path_map.hpp"

namespace train {

struct Context;

// What the help, the manual and the checks before a submit need to know of a backend.
struct BackendInfo {
  std::string name;
  std::string summary;
  // What the tests run it against: the real service, a schema or a mock server.
  std::string checked_against;
  std::vector<const Setting*> settings;
  Capabilities capabilities;
  DataAccess data;
  // The folders under which the service mounts persistent storage in every replica without being asked, each with a
  // trailing slash. A job dir in one of them outlives the job.
  Strings builtin_mounts;
  // Whether the service is sent a machine type's name, so that train need not know its size.
  bool takes_machine_types = false;
  // Whether its service has a place for a search's notes. Otherwise they are in the job's storage.
  bool keeps_search_notes = false;
  // Whether its service starts to connect in the background when it is made. A submit then packs the code meanwhile.
  bool connects_in_background = false;
  // The longest pause between two looks at a search's trials.
  Milliseconds search_poll_interval{2000};
};

// A backend whose settings have been parsed.
class ConfiguredBackend {
 public:
  virtual ~ConfiguredBackend() = default;

  // Uses no network, file, environment variable, clock or randomness: equal input gives equal bytes.
  // Throws for a setting that it cannot express, or notes it in the Plan.
  [[nodiscard]] virtual Plan render(const Job& job) const = 0;
  // Asks the service for the facts that `render` has so far had to assume. True if they differ, so that `job` has to
  // be rendered again.
  virtual bool discover(const Job& job, Notices& notices) = 0;
  // Warns about files on this machine that the job seems to need and will not find. Unlike `render` it may read the
  // file system, and unlike `discover` it also runs in an offline dry run.
  virtual void check_local_files(const Job& /*job*/, Notices& /*notices*/) const {}
  // Says where a job that has been submitted writes its files, if that is not where the user would look.
  virtual void announce_outputs(const Job& /*job*/, const JobStatus& /*status*/, Reporter& /*reporter*/) const {}
  // Whether the service runs this search by itself, so that `render` makes a job of all of it.
  [[nodiscard]] virtual bool runs_search(const Job& /*job*/) const { return false; }
  // Connects when first called, so a dry run never does.
  virtual JobService& service() = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual const BackendInfo& info() const = 0;
  // The same, for a backend that has a setting which changes what it can do. The result lives as long as this.
  [[nodiscard]] virtual const BackendInfo& info_with(const SettingValues& /*values*/) const { return info(); }
  // Parses the settings, with their defaults from this machine. Sends no request. `context` must outlive the result.
  [[nodiscard]] virtual std::unique_ptr<ConfiguredBackend> configure(const SettingValues& values,
                                                                     Context& context) const = 0;
  // Reads a job file of this backend's own service, for any destination. Nothing for a file of another kind.
  [[nodiscard]] virtual std::optional<NativeJob> read_native(const NativeFile& /*file*/,
                                                             const NativeRequest& /*request*/) const {
    return std::nullopt;
  }
};

}  // namespace train
