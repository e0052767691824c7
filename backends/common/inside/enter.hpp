#pragma once

#include <cstdint>
#include <string>

#include "core/backend/replica_access.hpp"

namespace train {

// The words that run `command` in a replica's container, through enter.sh. `work_folder` is the launcher's --work, or
// empty without a launcher. The StartReport goes to `report_file`, or before the command's output if that is empty.
Strings through_enter_script(const ReplicaCommand& command, const std::string& work_folder,
                             const std::string& report_file = {});

// The words that end such a command, with its children, after `cause` has ended train's wait for it.
Strings stop_command(std::int64_t process, const Error& cause);

}  // namespace train
