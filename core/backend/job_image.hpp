#pragma once

#include "core/backend/setting.hpp"

namespace train {

// No backend declares this, but each finds the image of the job or of the target under it in its SettingValues.
inline const Setting kJobImage{.name = "image"};

}  // namespace train
