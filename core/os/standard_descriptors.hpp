#pragma once

namespace train {

// Opens /dev/null on each of stdin, stdout and stderr that is closed, so that no other file gets its number.
// Writing to such a stdout still fails, since a result that nobody gets is no success.
void fill_closed_standard_descriptors();

bool is_open_for_writing(int descriptor);

}  // namespace train
