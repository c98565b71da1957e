#include "objects/mapper.h"

#include "objects/gated_mapper.h"

namespace sigmaslam {

std::unique_ptr<Mapper> make_mapper(const ObjectOptions& options, Expiry expiry) {
  return std::make_unique<GatedMapper>(options, expiry);
}

}  // namespace sigmaslam
