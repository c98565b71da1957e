#pragma once

#include <vector>

#include "places/descriptor.h"

namespace sigmaslam {

/// Finds similar descriptors in a time that grows with the logarithm of their number. Each of
/// several trees branches on bits of its own, and a leaf splits when it is full, so there is
/// nothing to train. A neighbour is missed if it differs on the way down every tree.
class DescriptorIndex {
 public:
  struct Hit {
    int entry = 0;
    int distance = 0;
  };

  /// Entries count up from 0.
  void add(const Descriptor& descriptor);

  [[nodiscard]] const Descriptor& operator[](int entry) const { return descriptors_[entry]; }
  [[nodiscard]] int size() const { return static_cast<int>(descriptors_.size()); }

  /// Replaces `hits` by the entries found within `largest_distance`, some of them more than once.
  void search(const Descriptor& query, int largest_distance, std::vector<Hit>& hits) const;

 private:
  static constexpr int kTrees = 8;
  static constexpr int kLeafSize = 15;

  struct Node {
    int bit = -1;   // none in a leaf
    int below = 0;  // the first of two nodes, or the leaf
  };
  struct Leaf {
    int count = 0;
    std::array<int, kLeafSize> entries{};
  };
  struct Tree {
    std::vector<Node> nodes{1};
    std::vector<Leaf> leaves{1};

    [[nodiscard]] int descend(const Descriptor& descriptor) const;
  };

  /// Does nothing if the leaf's entries agree in all of the tree's bits.
  void split(int tree, int node);

  std::vector<Descriptor> descriptors_;
  std::array<Tree, kTrees> trees_;
};

}  // namespace sigmaslam
