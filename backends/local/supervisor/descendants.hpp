#pragma once

// The parts of process control that POSIX lacks. Outside Linux, process groups alone hold a job together.
namespace train::local {

// Makes this process the parent of any descendant whose own parent ends, even one that left its session.
void adopt_orphans();
// Called in a child, so that it is killed when its parent dies.
void die_with_parent();
// Sends SIGKILL to every descendant of this process, and returns when none is left.
void kill_descendants();

}  // namespace train::local
