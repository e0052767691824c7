#pragma once

#include "core/code/bundle.hpp"
#include "core/document/value.hpp"

// What was learnt of the code while it was collected, in the form that a job's record has. With the archive and the
// spec, that is enough to run the code again. Stored records have these keys, so they do not change.
namespace train {

// Leaves out the files and the packages.
Value write_bundle_facts(const Bundle& bundle);
Bundle read_bundle_facts(const Value& facts);

}  // namespace train
