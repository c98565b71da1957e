#include "pipeline/keyframe_queue.h"

#include <gtest/gtest.h>

namespace sigmaslam {
namespace {

TEST(KeyframeQueue, ShedsTheOldestKeyframesButNoneOfTheirEdges) {
  constexpr KeyframeId kKeyframes = 100;
  KeyframeQueue queue;
  for (KeyframeId id = 0; id < kKeyframes; ++id) {
    KeyframeNews news;
    news.record.id = news.links.emplace_back().keyframe = id;
    news.constraints.emplace_back().keyframe = id;
    queue.push(std::move(news));
  }
  const std::vector<KeyframeNews> taken = queue.take();
  ASSERT_EQ(taken.size(), KeyframeQueue::kCapacity);
  EXPECT_EQ(queue.shed(), kKeyframes - taken.size());
  EXPECT_EQ(taken.back().record.id, kKeyframes - 1);
  KeyframeId links = 0;
  KeyframeId constraints = 0;
  for (const KeyframeNews& news : taken) {
    for (const KeyframeLink& link : news.links) EXPECT_EQ(link.keyframe, links++);
    for (const Constraint& tie : news.constraints) EXPECT_EQ(tie.keyframe, constraints++);
  }
  EXPECT_EQ(links, kKeyframes);
  EXPECT_EQ(constraints, kKeyframes);
  EXPECT_TRUE(queue.take().empty());
}

}  // namespace
}  // namespace sigmaslam
