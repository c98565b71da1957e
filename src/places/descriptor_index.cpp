#include "places/descriptor_index.h"

#include <algorithm>
#include <span>
#include <utility>

namespace sigmaslam {
namespace {

constexpr int kBits = 8 * sizeof(Descriptor);

int bit_of(const Descriptor& descriptor, int bit) {
  return static_cast<int>((descriptor[bit / 64] >> (bit % 64)) & 1);
}

}  // namespace

int DescriptorIndex::Tree::descend(const Descriptor& descriptor) const {
  int node = 0;
  while (nodes[node].bit >= 0) node = nodes[node].below + bit_of(descriptor, nodes[node].bit);
  return node;
}

void DescriptorIndex::add(const Descriptor& descriptor) {
  const int entry = size();
  descriptors_.push_back(descriptor);
  for (int i = 0; i < kTrees; ++i) {
    Tree& tree = trees_[i];
    const int node = tree.descend(descriptor);
    Leaf& leaf = tree.leaves[tree.nodes[node].below];
    if (leaf.count == kLeafSize)
      --leaf.count;  // it could not be split: so common a look says little
    leaf.entries[leaf.count++] = entry;
    if (leaf.count == kLeafSize) split(i, node);
  }
}

void DescriptorIndex::split(int tree, int node) {
  auto& [nodes, leaves] = trees_[tree];
  const int first_leaf = nodes[node].below;
  int best_bit = -1;
  int least_imbalance = kLeafSize;
  for (int bit = tree; bit < kBits; bit += kTrees) {
    int ones = 0;
    for (const int entry : leaves[first_leaf].entries) ones += bit_of(descriptors_[entry], bit);
    if (const int imbalance = std::abs(2 * ones - kLeafSize); imbalance < least_imbalance) {
      least_imbalance = imbalance;
      best_bit = bit;
    }
  }
  if (best_bit < 0) return;

  const std::array<int, 2> halves{first_leaf, static_cast<int>(leaves.size())};
  leaves.emplace_back();
  const Leaf full = std::exchange(leaves[first_leaf], {});
  for (const int entry : full.entries) {
    Leaf& half = leaves[halves[bit_of(descriptors_[entry], best_bit)]];
    half.entries[half.count++] = entry;
  }
  nodes[node] = {best_bit, static_cast<int>(nodes.size())};
  for (const int half : halves) nodes.push_back({.below = half});
}

void DescriptorIndex::search(const Descriptor& query, int largest_distance,
                             std::vector<Hit>& hits) const {
  hits.clear();
  for (const Tree& tree : trees_) {
    const Leaf& leaf = tree.leaves[tree.nodes[tree.descend(query)].below];
    for (const int entry : std::span(leaf.entries).first(leaf.count)) {
      const int distance = hamming_distance(query, descriptors_[entry]);
      if (distance <= largest_distance) hits.push_back({entry, distance});
    }
  }
}

}  // namespace sigmaslam
