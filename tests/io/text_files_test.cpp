#include <sys/resource.h>

#include <csignal>

#include "io/class_names.h"
#include "io/config_file.h"
#include "io/files.h"
#include "io/input_options.h"
#include "io/output_folder.h"
#include "io/stream/ordered_stream.h"
#include "io/table_reader.h"
#include "io/trajectory_file.h"
#include "io/yaml.h"
#include "refusal.h"
#include "support/files.h"

namespace sigmaslam {
namespace {

using test::refusal;
using test::TempDir;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(TableReader, GivesTheSameRowsHoweverTheyAreSaved) {
  const TempDir dir;
  Random random(1);
  const auto any = [&](std::vector<std::string> choices) {
    return choices[random.below(static_cast<int>(choices.size()))];
  };
  for (int trial = 0; trial < 12; ++trial) {
    const std::string end = any({"\n", "\r\n", "\r"});
    const std::string separator = any({",", " ; ", "\t", "  ", ", "});
    std::string text =
        any({"", "\xEF\xBB\xBF"}) + any({"", fmt::format("time{}x{}", separator, end)});
    constexpr int kRows = 20000;  // several of the reader's blocks
    for (int row = 0; row < kRows; ++row) {
      text += fmt::format("{}{}{}{}{}{}", any({"", "", end, "# a, b" + end}), row, separator, -row,
                          any({"", separator, " # c"}), row + 1 < kRows ? end : any({"", end}));
    }
    TableReader table(dir.write("table", text));
    for (int row = 0; row < kRows; ++row) {
      ASSERT_TRUE(table.next_data());
      ASSERT_TRUE(table.fields().size() == 2 && table.number(0) == row && table.number(1) == -row)
          << table.row();
    }
    EXPECT_EQ(table.line(), std::ranges::count(text, end[0]) + (text.ends_with(end) ? 0 : 1));
    EXPECT_FALSE(table.next_data());
  }
}

TEST(TableReader, RefusesUtf16AndEndlessLines) {
  const TempDir dir;
  const auto read = [&](std::string_view text) {
    return refusal([&] { TableReader(dir.write("a", text)).next(); });
  };
  EXPECT_THAT(read("\xFF\xFE\x31"), HasSubstr("save it as UTF-8"));
  EXPECT_THAT(read(std::string(3 << 20, '1')), HasSubstr("line 1: is longer than the limit"));
}

TEST(TrajectoryFile, TumAndEurocAgreeToTheNanosecond) {
  const TempDir dir;
  const std::string tum =
      "1403636583.763555584 1.000000 2.000000 3.000000 0.600000000 0.000000000 0.000000000 "
      "0.800000000\n";
  EXPECT_EQ(format_tum(read_trajectory(dir.write("a", tum + tum))), tum);
  EXPECT_EQ(
      format_tum(read_trajectory(dir.write("b", "t,x\n1403636583763555584,1,2,3,0.8,0.6,0,0,9\n"))),
      tum);
  for (const char* text :
       {"#t [ns],x,y,z,q_x [],q_y [],q_z [],q_w []\n1403636583763555584,1,2,3,0.6,0,0,0.8",
        "# t x y z qw qx qy qz\n1403636583.763555584 1 2 3 0.8 0.6 0 0"}) {
    EXPECT_EQ(format_tum(read_trajectory(dir.write("b", text))), tum);
  }
  EXPECT_EQ(read_trajectory(dir.write("c", "0,1,2,3,1,0,0,0\n5,1,2,3,1,0,0,0"))[1].stamp, 5);
}

TEST(TrajectoryFile, NamesWhatIsWrongAndNeverGivesDisorder) {
  const TempDir dir;
  const auto read = [&](std::string_view text) {
    return refusal([&] { read_trajectory(dir.write("a", text)); });
  };
  EXPECT_THAT(read("2 0 0 0 0 0 0 1\n1 0 0 0 0 0 0 1"), HasSubstr("line 2: time runs backwards"));
  EXPECT_THAT(read("1 0 nan 0 0 0 0 1"), HasSubstr("\"nan\" is not a finite number"));
  EXPECT_THAT(read("1 0 0 0 0 0 0 0"), HasSubstr("length is 0"));
  EXPECT_THAT(read("1 0 0 0 0 1 0 0 0 0 1 0"), HasSubstr("has 12 fields"));
  EXPECT_THAT(read("# nothing"), HasSubstr("no poses"));
  Random random(2);
  for (int trial = 0; trial < 500; ++trial) {
    const auto file = dir.write(
        "b", test::damaged("1.5 1 2 3 0 0 0 1\n2.5 4 5 6 0 1 0 0\n3.5 7 8 9 1 0 0 0\n", random));
    refusal([&] {
      EXPECT_TRUE(std::ranges::is_sorted(read_trajectory(file), {}, &StampedPose::stamp));
    });
  }
}

TEST(ClassNames, AreCocoUnlessAFileSaysOtherwise) {
  EXPECT_EQ(ClassNames().size(), 80);
  EXPECT_EQ(ClassNames().name(60), "dining table");
  const TempDir dir;
  const ClassNames names(dir.write("a", "\xEF\xBB\xBFT\xC3\xBCr\r\ntv, monitor\r\n"));
  EXPECT_EQ(names.name(0), "T\xC3\xBCr");
  EXPECT_EQ(names.name(1), "tv, monitor");
  EXPECT_EQ(names.name(2), std::nullopt);
  EXPECT_THAT(refusal([&] { return ClassNames(dir.write("b", "T\xFCr\n")); }),
              HasSubstr("not UTF-8"));
}

TEST(ConfigFile, TakesSectionsAndDottedKeys) {
  const TempDir dir;
  InputOptions options;
  OptionTable table;
  table.add_section("input", options);
  const auto load = [&](std::string_view text) {
    return refusal([&] { load_config(dir.write("a", text), table); });
  };
  EXPECT_EQ(load("input:\r\n\tcameras: [/a, /b]\r\ninput.depth_scale: 1e3\r\nother:\r\n"), "");
  EXPECT_EQ(options.cameras, "/a,/b");
  EXPECT_EQ(options.depth_scale, 1000);
  EXPECT_EQ(load("# nothing\n"), "");
  EXPECT_THAT(load("input:\n  imu: a\n  image_bits: 99\n"),
              HasSubstr("line 3: input.image_bits is wrong"));
  EXPECT_THAT(load("input:\n  typo: 1\n"), HasSubstr("no option 'input.typo'"));
  EXPECT_THAT(load("input:\n  imu: a\n  imu: b\n"), HasSubstr("given twice"));
  EXPECT_THAT(load("input.imu=a\n"), HasSubstr("`name: value`"));
}

TEST(Yaml, DeepNestingIsRefusedAndAliasesDoNotUnfold) {
  EXPECT_THAT(refusal([] { YamlField::parse(std::string(5000, '['), "a"); }),
              HasSubstr("limit of 64"));
  std::string bomb = "a0: &a0 [1, 1]\n";
  for (int i = 1; i < 50; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  const YamlField root = YamlField::parse(bomb, "a");
  EXPECT_EQ(root["a1"].numbers().size(), 4);
  EXPECT_THAT(refusal([&] { return root["a49"].numbers(); }), HasSubstr("single value"));
}

struct Tick {
  Stamp stamp = 0;
};

/// The stamps that come out, in milliseconds, then -1 if the stream ends with an error.
std::vector<Stamp> filtered(const std::vector<Stamp>& stamps, Skips& skips) {
  const auto read = [&, next = std::size_t{0}]() mutable -> std::optional<Reading<Tick>> {
    if (next++ == stamps.size()) return std::nullopt;
    return Reading<Tick>{next, Tick{stamps[next - 1] * kMillisecond}};
  };
  OrderedStream<Tick> stream({"ticks", "line", read}, skips, "ticks");
  std::vector<Stamp> kept;
  const std::string error = refusal([&] {
    while (stream.front() != nullptr) kept.push_back(stream.pop().stamp / kMillisecond);
  });
  if (!error.empty()) kept.push_back(-1);
  return kept;
}

TEST(OrderedStream, ALoneStrayStampCostsOnlyItself) {
  Random random(3);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<Stamp> stamps;
    std::vector<Stamp> good;
    for (Stamp k = 0, stray = 1 + random.below(8); k < 60; ++k) {
      const Stamp stamp = 100'000 + 10 * k;
      const Stamp jump = std::array{-10, -25, -90'000, 35, 5000, 900'000}[random.below(6)];
      const bool strays = k % 10 == stray && k < 55;
      stamps.push_back(stamp + (strays ? jump : 0));
      if (!strays) good.push_back(stamp);
    }
    Skips skips;
    ASSERT_EQ(filtered(stamps, skips), good) << testing::PrintToString(stamps);
    ASSERT_EQ(skips.count("ticks"), stamps.size() - good.size());
  }
}

TEST(OrderedStream, AGapPassesButAClockThatGoesBackOrStopsDoesNot) {
  Skips skips;
  EXPECT_THAT(filtered({1, 2, 3, 9000, 9001, 9002}, skips), ElementsAre(1, 2, 3, 9000, 9001, 9002));
  EXPECT_THAT(filtered({1, 1, 2, 2, 3, 3}, skips), ElementsAre(1, 2, 3));
  EXPECT_THAT(filtered({50, 51, 52, 53, 54, 55, 56, 1, 2, 3, 4, 5, 6, 7}, skips),
              ElementsAre(50, 51, 52, 53, 54, 55, 56, -1));
  EXPECT_THAT(filtered({1, 2, 2, 2, 2, 2, 2, 2, 3}, skips), ElementsAre(1, 2, -1));
}

class OutputFolderTest : public testing::Test {
 protected:
  OutputFolderTest() {
    for (const char* name : {"a", "b", "notes"}) dir.write(name, "old");
  }

  [[nodiscard]] std::vector<std::string> content() const {
    std::vector<std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(dir.path())) {
      files.push_back(entry.path().filename().string() + "=" +
                      (entry.is_directory() ? "" : read_file(entry.path())));
    }
    std::ranges::sort(files);
    return files;
  }

  const TempDir dir;
  const std::vector<std::string> ours{"a", "b", "c"};
};

TEST_F(OutputFolderTest, CommitReplacesOurFilesAndOnlyThose) {
  dir.write(".sigmaslam-staging/b", "of a killed run");
  const OutputFolder out(dir.path(), ours);
  out.write("a", "new");
  out.write("c", "new");
  EXPECT_EQ(read_file(dir.path() / "a"), "old");
  out.commit();
  EXPECT_THAT(content(), ElementsAre("a=new", "c=new", "notes=old"));
}

TEST_F(OutputFolderTest, AFullDiskLeavesTheOldResult) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{10, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  std::error_code code;
  setrlimit(RLIMIT_FSIZE, &small);
  try {
    const OutputFolder out(dir.path(), ours);
    out.write("a", "new");
    out.write("b", "more than there is room for");
    out.commit();
  } catch (const std::system_error& error) {
    code = error.code();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(code, std::errc::file_too_large);
  EXPECT_THAT(content(), ElementsAre("a=old", "b=old", "notes=old"));
}

TEST_F(OutputFolderTest, AnUnusableFolderIsRefusedAtOnce) {
  const auto open = [&](const std::filesystem::path& path) {
    return refusal([&] { return OutputFolder(path, ours); });
  };
  EXPECT_THAT(open(dir.path() / "notes"), HasSubstr("cannot be made into a folder"));
  const OutputFolder first(dir.path(), ours);
  EXPECT_THAT(open(dir.path()), HasSubstr("another run"));
  dir.write("other/c/file", "");
  EXPECT_THAT(open(dir.path() / "other"), HasSubstr("is a folder"));
}

}  // namespace
}  // namespace sigmaslam
