#include "api/inbox.h"

#include <gmock/gmock.h>

namespace sigmaslam {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

/// A stereo rig with an IMU. Stamps are in milliseconds, and a picture's one pixel is its camera.
class InboxTest : public testing::Test {
 protected:
  static Rig rig(bool has_depth) {
    Rig rig{.cameras = std::vector<RigCamera>(2), .imu = RigImu()};
    rig.cameras[0].has_depth = has_depth;
    return rig;
  }

  void picture(int camera, Stamp ms) {
    inbox.add_picture(camera, ms * kMillisecond, {cv::Mat1b(1, 1, camera)}, now);
  }
  void sample(Stamp ms) { inbox.add(ImuSample{ms * kMillisecond}, now); }
  void frame(Stamp ms) {
    sample(ms);
    picture(0, ms);
    picture(1, ms);
  }

  std::vector<Stamp> take_all() {
    std::vector<Stamp> frames;
    while (const auto step = inbox.take(now)) {
      frames.push_back((step->frame.stamp - step->shift) / kMillisecond);
      for (const ImuSample& taken : step->samples) samples.push_back(taken.stamp / kMillisecond);
      last = *step;
    }
    return frames;
  }

  Inbox inbox{rig(false), {}};
  Inbox::Time now;
  std::vector<Stamp> samples;
  Inbox::Step last;
};

TEST_F(InboxTest, PutsMessagesInOrderAndPairsThem) {
  picture(1, 151);
  for (const Stamp ms : {105, 95, 160, 100}) sample(ms);
  picture(0, 150);
  picture(0, 100);
  picture(1, 99);
  EXPECT_THAT(take_all(), ElementsAre(100, 150));
  EXPECT_THAT(samples, ElementsAre(95, 100, 105));
  EXPECT_EQ(last.frame.views[1].grey(0, 0), 1);
}

TEST_F(InboxTest, CountsAndLeavesOutDuplicateAndLateMessages) {
  frame(100);
  frame(100);
  EXPECT_THAT(take_all(), ElementsAre(100));
  frame(100);
  frame(50);
  EXPECT_THAT(take_all(), IsEmpty());
  EXPECT_EQ(inbox.counts().duplicate_messages, 6);
  EXPECT_EQ(inbox.counts().late_messages, 3);
}

TEST_F(InboxTest, ShedsTheOldestFramesAndNoSample) {
  for (Stamp ms = 0; ms < 50'000; ms += 50) frame(ms);
  EXPECT_GE(inbox.counts().dropped_frames, 960) << "the queue is bounded while nobody takes";
  EXPECT_THAT(take_all(), ElementsAre(49'800, 49'850, 49'900, 49'950));
  EXPECT_EQ(inbox.counts().dropped_frames, 996);
  EXPECT_EQ(samples.size(), 1000);
}

TEST_F(InboxTest, AFrameWaitsForItsSamplesButNotForEver) {
  picture(0, 100);
  picture(1, 100);
  EXPECT_THAT(take_all(), IsEmpty());
  EXPECT_EQ(inbox.deadline(), now + 50ms);
  now += 50ms;
  EXPECT_THAT(take_all(), ElementsAre(100));
  EXPECT_EQ(inbox.counts().frames_without_imu, 1);
  sample(90);
  frame(150);
  take_all();
  EXPECT_THAT(samples, ElementsAre(90, 150)) << "a sample behind a frame is still of use";
}

TEST_F(InboxTest, AFrameThatLacksAPictureGivesWayToTheNext) {
  frame(100);
  picture(0, 111);
  frame(122);
  EXPECT_THAT(take_all(), ElementsAre(100, 122));
  EXPECT_EQ(inbox.counts().incomplete_frames, 1);
}

TEST_F(InboxTest, AFrameWaitsForItsDepth) {
  inbox = Inbox(rig(true), {});
  frame(100);
  EXPECT_THAT(take_all(), IsEmpty());
  inbox.add_depth(112 * kMillisecond, cv::Mat1f(1, 1, 2.5F), now);
  EXPECT_THAT(take_all(), ElementsAre(100));
  EXPECT_EQ(last.frame.views[0].depth(0, 0), 2.5F);
}

TEST_F(InboxTest, FramesWaitForBoxesOnlyWhileADetectorRuns) {
  inbox.add_detections(50 * kMillisecond, {}, now);
  frame(100);
  frame(150);
  EXPECT_THAT(take_all(), IsEmpty());
  inbox.add_detections(150 * kMillisecond, {{.class_name = "cup"}}, now);
  EXPECT_THAT(take_all(), ElementsAre(100, 150));
  EXPECT_EQ(last.frame.detections->at(0).class_name, "cup");
  frame(1500);
  now += 150ms;
  EXPECT_THAT(take_all(), ElementsAre(1500));
  EXPECT_FALSE(last.frame.detections);
  frame(2500);
  EXPECT_THAT(take_all(), ElementsAre(2500));
}

TEST_F(InboxTest, AStrayStampChangesNothing) {
  for (Stamp ms = 10'000; ms < 10'200; ms += 50) {
    frame(ms);
    frame(ms % 100 == 0 ? 0 : 99'000);
  }
  EXPECT_THAT(take_all(), ElementsAre(10'000, 10'050, 10'100, 10'150));
  EXPECT_EQ(inbox.counts().stray_messages, 12);
  EXPECT_EQ(inbox.counts().clock_jumps, 0);
}

TEST_F(InboxTest, AStreamThatFallsFarBehindTheOthersLosesNothing) {
  for (Stamp ms = 0; ms < 10'000; ms += 100) {
    picture(0, ms);
    picture(1, ms);
    sample(ms / 2);
  }
  EXPECT_EQ(inbox.counts().imu_samples, 100);
  EXPECT_EQ(inbox.counts().stray_messages, 0);
}

TEST_F(InboxTest, AStampOfNoClockIsAStrayEvenIfItComesFirst) {
  inbox.add(ImuSample{INT64_MIN}, now);
  frame(100);
  EXPECT_THAT(take_all(), ElementsAre(100));
  EXPECT_EQ(inbox.counts().stray_messages, 1);
}

TEST_F(InboxTest, TimeGoesOnRisingAcrossAClockThatJumpsEitherWay) {
  frame(10'000);
  take_all();
  for (Stamp ms = 0; ms < 250; ms += 50) frame(ms);
  EXPECT_THAT(take_all(), ElementsAre(100, 150, 200));
  EXPECT_GT(last.frame.stamp, 15 * kSecond);
  for (Stamp ms = 60'000; ms < 60'200; ms += 50) frame(ms);
  EXPECT_THAT(take_all(), ElementsAre(60'100, 60'150));
  EXPECT_EQ(inbox.counts().clock_jumps, 1);
}

}  // namespace
}  // namespace sigmaslam
