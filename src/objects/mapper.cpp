#include "objects/mapper.h"

#include "objects/bpda_mapper.h"
#include "objects/gated_mapper.h"

namespace sigmaslam {

std::unique_ptr<Mapper> make_mapper(const ObjectOptions& options, Expiry expiry) {
  if (options.method == "bpda") return std::make_unique<BpdaMapper>(options);
  return std::make_unique<GatedMapper>(options, expiry);
}

}  // namespace sigmaslam
