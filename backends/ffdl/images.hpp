#pragma once

#include "core/base/text.hpp"

namespace train::ffdl {

// FfDL knows these images as a framework, whose version is the tag. Any other is a version of the framework "custom".
inline const StringMap& repository_by_framework() {
  static const StringMap kRepositories{{"tensorflow", "tensorflow/tensorflow"},
                                       {"pytorch", "pytorch/pytorch"},
                                       {"caffe", "bvlc/caffe"},
                                       {"caffe2", "caffe2ai/caffe2"},
                                       {"h2o3", "opsh2oai/h2o3-ffdl"}};
  return kRepositories;
}

}  // namespace train::ffdl
