#pragma once

#include <string_view>

namespace train {

// Whether `text` looks random, as a key or a token does, rather than made of words. An error about input that was
// never understood cannot know what is secret in it, so it quotes only text for which this is false.
bool may_be_key(std::string_view text);

}  // namespace train
