#include "depth/weights.h"

// Defines sigmaslam_NAME_begin and sigmaslam_NAME_end round the bytes of weights/NAME.onnx.
// clang-format off
#define SIGMASLAM_EMBED(name)                                                     \
  asm(".pushsection .rodata\n"                                                    \
      "sigmaslam_" #name "_begin: .incbin \"" SIGMASLAM_WEIGHTS "/" #name ".onnx\"\n" \
      "sigmaslam_" #name "_end: .popsection");                                    \
  extern "C" __attribute__((visibility("hidden"))) const char                     \
      sigmaslam_##name##_begin[], sigmaslam_##name##_end[]
// clang-format on

SIGMASLAM_EMBED(stereo);
SIGMASLAM_EMBED(multi_view);

namespace sigmaslam {

std::string_view stereo_weights() { return {sigmaslam_stereo_begin, sigmaslam_stereo_end}; }

std::string_view multi_view_weights() {
  return {sigmaslam_multi_view_begin, sigmaslam_multi_view_end};
}

}  // namespace sigmaslam
