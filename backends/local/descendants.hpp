#pragma once

#include "core/os/files.hpp"

// The parts of process control that POSIX lacks. Outside Linux, process groups alone hold a job together.
namespace train::local {

// Makes this process the parent of any descendant whose own parent ends, even one that left its session.
void adopt_orphans();
// In a child: have it killed when its parent dies.
void die_with_parent();
// Returns when this process has no descendant left.
void kill_descendants();

// Lets go of the caller's terminal and pipes, so that nobody waits for this process. `keep` stays open.
void detach_from_caller(const File& keep);

}  // namespace train::local
