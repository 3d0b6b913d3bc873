// What real interpreters do only by chance, or never.

#include <gtest/gtest.h>

#include "support/made_up_python.h"

namespace furrow::python {
namespace {

using testing::MadeUpPython;

class PythonMemory : public ::testing::TestWithParam<int> {
 protected:
  void SetUp() override { process_.run({"outer", "middle", "inner"}); }

  std::string stack(const unwind::Snapshot& sample = {.registers = {}, .is_still = true}) {
    const MixedStack& mixed = reader_->mix(MadeUpPython::kTid, process_.native, sample, false);
    std::string text;
    for (const MixedFrame& frame : mixed.frames)
      text.insert(0, " " + (frame.python ? frame.python->function : "native"));
    return (mixed.is_whole ? "whole:" : "cut:") + text;
  }

  // The innermost loop calls code that is in no file.
  void call_native_code() {
    const uint64_t end = process_.native.frames[0].sp;
    process_.native.frames.insert(process_.native.frames.begin(), {.sp = end - 16, .end = end});
  }

  MadeUpPython process_{MadeUpPython::layout_of(GetParam())};
  Places places_;
  std::unique_ptr<Interpreter> reader_ = process_.reader(places_);
};

TEST_P(PythonMemory, ANameThatChangesInItsPlace) {
  EXPECT_EQ(stack(), "whole: outer middle inner");
  process_.put(process_.names[2] + process_.layout.text.ascii, 'd');
  EXPECT_EQ(stack(), "whole: outer middle dnner");
}

TEST_P(PythonMemory, ACycleOfFramesIsCut) {
  process_.put(process_.frames[1] + process_.layout.frame.previous, process_.frames[2]);
  EXPECT_EQ(stack(), "cut: inner");
}

TEST_P(PythonMemory, ACallerThatCannotBeReadIsCut) {
  process_.put(process_.frames[1] + process_.layout.frame.previous, uint64_t{1} << 40);
  EXPECT_EQ(stack(), "cut: middle inner");
}

TEST_P(PythonMemory, AFrameWithNoCodeIsCut) {
  process_.put(process_.frames[1] + process_.layout.frame.code, process_.names[0]);
  EXPECT_EQ(stack(), "cut: outer");
}

TEST_P(PythonMemory, ANativeStackThatEndsBeforeTheLoop) {
  call_native_code();
  process_.native.frames.resize(1);
  process_.native.is_whole = false;
  EXPECT_EQ(stack(), "cut: outer middle inner [cut] native");
}

TEST_P(PythonMemory, NativeFramesNeedASignOfTheirCaller) {
  call_native_code();
  std::vector<uint64_t> copy(128);
  unwind::Snapshot sample{{}, {reinterpret_cast<char*>(copy.data()), 8 * copy.size()}};
  sample.registers.sp = process_.native.frames[0].sp;
  copy[1] = process_.frames[2];
  const auto keep_instruction_of = [&](size_t frame) {
    const Layout& at = process_.layout;
    const uint64_t code = *process_.at<uint64_t>(process_.frames[frame] + at.frame.code);
    const uint64_t bytecode = code + at.code.bytecode;
    copy[0] = 2 + (at.minor >= 11 ? bytecode : *process_.at<uint64_t>(bytecode) + at.object.bytes);
  };
  EXPECT_EQ(stack(sample), "whole: outer middle inner [cut] native");
  keep_instruction_of(1);
  EXPECT_EQ(stack(sample), "whole: outer middle inner [cut] native");
  keep_instruction_of(2);
  EXPECT_EQ(stack(sample), "whole: outer middle inner native");
}

INSTANTIATE_TEST_SUITE_P(Each, PythonMemory, ::testing::Range(9, 13));

TEST(PythonPlaces, HaveShortFilesAndLayers) {
  const auto of = [](std::string_view path) {
    const trace::Place place = place_of("f", path);
    return place.module + " " + std::string(name_of(place.layer));
  };
  EXPECT_EQ(of("train.py"), "train.py program");
  EXPECT_EQ(of("/usr/lib/python3.11/json/decoder.py"), "decoder.py system");
  EXPECT_EQ(of("/usr/lib/python3/dist-packages/numpy/__init__.py"), "numpy/__init__.py program");
  EXPECT_EQ(of("<frozen importlib._bootstrap>"), "<frozen importlib._bootstrap> system");
  EXPECT_EQ(of("/caf\xe9.py"), "caf\\xe9.py program");
}

TEST(PythonPlaces, AreBounded) {
  Places places;
  const trace::Place* first = places.hold({.function = "f", .line = 1});
  for (uint32_t line = 2; line <= Places::kMostWithLines; ++line) places.hold({.line = line});
  EXPECT_EQ(places.hold({.function = "g", .line = 1})->line, 0U);
  for (size_t each = Places::kMostWithLines; each < Places::kMost; ++each)
    places.hold({.offset = each});
  EXPECT_EQ(places.hold({.function = "h"})->function, "[python]");
  EXPECT_EQ(places.hold({.function = "g", .line = 2})->function, "g");
  EXPECT_EQ(places.hold({.function = "f", .line = 1}), first);
}

}  // namespace
}  // namespace furrow::python
