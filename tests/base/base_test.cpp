#include <gtest/gtest.h>

#include "base/error.h"
#include "base/options.h"
#include "base/random.h"
#include "base/time.h"

namespace sigmaslam {
namespace {

TEST(Time, UnixStampsSurviveText) {
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    const Stamp stamp = 1'803'636'584 * kSecond + random.below(1'000'000'000);
    EXPECT_EQ(parse_seconds(format_seconds(stamp)), stamp);
  }
  EXPECT_EQ(format_seconds(-kMillisecond), "-0.001000000");
  EXPECT_EQ(parse_seconds("1.5e3"), 1500 * kSecond);
}

TEST(Time, RefusesWhatIsNotSeconds) {
  for (const char* text : {"", "nan", "inf", "1,5", "1403636584763555584"}) {
    EXPECT_FALSE(parse_seconds(text)) << text;
  }
}

struct ExampleOptions {
  double size = 0.5;
  int count = 3;
  bool enabled = true;
  std::string method = "a";

  void declare(OptionTable& table) {
    table.add("size", size, {0.1, 1}, "m", "A size.");
    table.add("count", count, {1, 9}, "", "A count.");
    table.add("enabled", enabled, "A switch.");
    table.add("method", method, {"a", "b"}, "A choice.");
  }
};

TEST(Options, SetsEachKindAndRefusesBadValues) {
  ExampleOptions options;
  OptionTable table;
  table.add_section("x", options);
  table.set("x.size", "0.25");
  table.set("x.count", "7");
  table.set("x.enabled", "false");
  table.set("x.method", "b");
  EXPECT_THROW(table.set("x.size", "2"), InputError);
  EXPECT_THROW(table.set("x.size", "nan"), InputError);
  EXPECT_THROW(table.set("x.count", "1.5"), InputError);
  EXPECT_THROW(table.set("x.method", "c"), InputError);
  EXPECT_THROW(table.set("x.unknown", "1"), InputError);
  EXPECT_EQ(options.size, 0.25);
  EXPECT_EQ(options.count, 7);
  EXPECT_FALSE(options.enabled);
  EXPECT_EQ(options.method, "b");
}

}  // namespace
}  // namespace sigmaslam
