#include "inference/model.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace sigmaslam {
namespace {

using namespace std::string_view_literals;

// y = Gather(x, at) and n = TensorShape(x), with the metadata kind = test, as Python's onnx writes
// it.
constexpr std::string_view kModel =
    "\010\010:i\012\022\012\001x\012\002at\022\001y\042\006Gather\012\015"
    "\012\001x\022\001n\042\005Shape\022\001gZ\015\012\001x\022\010\012\006\010"
    "\001\022\002\012\000Z\020\012\002at\022\012\012\010\010\007\022\004\012\002\010\002b\017\012"
    "\001y\022\012\012\010\010\001\022\004\012\002\010\002b\017\012\001n\022\012\012\010\010\007"
    "\022"
    "\004\012\002\010\001B\004\012\000\020\021r\014\012\004kind\022\004test"sv;

template <class Work>
std::string refusal(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST(Model, DescribesItselfAndRuns) {
  Model model = Model::from_bytes(kModel, "gather");
  ASSERT_EQ(model.inputs().size(), 2U);
  EXPECT_EQ(model.inputs()[0].text(), "x float[?]");
  EXPECT_EQ(model.inputs()[1].text(), "at int64[2]");
  EXPECT_EQ(model.metadata().at("kind"), "test");

  const std::vector<float> x{5, 6, 7};
  const std::vector<std::int64_t> at{2, 0};
  const std::vector<Tensor> results = model.run({{"at", {2}, at}, {"x", {3}, x}});
  EXPECT_EQ(results[0].name, "y");
  EXPECT_EQ(results[0].shape, TensorShape{2});
  EXPECT_EQ(results[0].floats()[0], 7);
  EXPECT_EQ(results[0].floats()[1], 5);
  EXPECT_EQ(results[1].integers()[0], 3);
}

TEST(Model, NamesItselfInEachRefusal) {
  EXPECT_TRUE(refusal([] { Model::from_bytes("words", "notes"); }).starts_with("notes: cannot be"));
  EXPECT_TRUE(refusal([] { Model::from_file("absent.onnx"); }).starts_with("absent.onnx: there"));
  const std::vector<float> x{5};
  const std::string lacking = refusal([&] { Model::from_bytes(kModel, "m").run({{"x", {1}, x}}); });
  EXPECT_TRUE(lacking.starts_with("m: failed to run")) << lacking;
}

TEST(Model, RefusesADeviceThatIsNotThere) {
  EXPECT_NE(refusal([] { require_device("tpu"); }).find("cpu or cuda"), std::string::npos);
  // The project's environment has the CPU build of ONNX Runtime.
  const std::string cuda = refusal([] { Model::from_bytes(kModel, "m", "cuda"); });
  EXPECT_NE(cuda.find("no CUDA provider"), std::string::npos);
}

}  // namespace
}  // namespace sigmaslam
