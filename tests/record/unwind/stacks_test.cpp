// The planted chains, in this process.

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <set>

#include "record/unwind/instruction.h"
#include "record/unwind/planted.h"
#include "support/property.h"

namespace furrow::unwind {
namespace {

Names deep_chain() {
  Names names(20'002, "recurse");
  names.front() = "top";
  names.back() = "deep";
  return names;
}

const std::map<std::string, Names> kChains = {
    {"chain", {"top", "middle", "chain"}},
    {"tail_call", {"top", "middle", "tail_call"}},
    {"large", {"top", "large_frame", "large"}},
    {"aligned", {"aligned_frame", "aligned"}},
    {"realigned", {"realigned_frame", "realigned"}},
    {"deep", deep_chain()},
    {"stale", {"grows", "stale"}},
    {"grown_large", {"grows", "grown_large"}},
    {"own_stale", {"grows_late", "calls_pointer", "own_stale"}},
    {"signalled", {"top", "handler", "raises", "signalled"}},
    {"signalled_elsewhere", {"top", "handler", "raises", "signalled_elsewhere"}},
    {"in_context", {"top", "middle"}},
    {"in_thread", {"top", "middle"}},
};

class PlantedChains : public ::testing::TestWithParam<std::string> {
 protected:
  void expect_all(const std::function<Stack(const Registers&)>& unwind) {
    for (auto [chain, names] : kChains) {
      SCOPED_TRACE(chain);
      if (chain == "tail_call" && GetParam() == "plain")
        names.insert(names.end() - 1, "jumps_away");
      Stack stack;
      library.run(chain, [&](const Registers& registers) { stack = unwind(registers); });
      if (!stack.is_whole) names.resize(1);
      EXPECT_TRUE(stack.is_whole || may_be_cut.contains(chain));
      EXPECT_EQ(planted_names(stack), names);
    }
  }

  PlantedLibrary library{planted_file(GetParam() + ".so")};
  OwnProcess process;
  // With no table, a stack pointer that is reloaded from memory is not followed.
  std::set<std::string> may_be_cut{GetParam() == "no_tables" ? "realigned" : ""};
};

TEST_P(PlantedChains, AreWholeInAStoppedThread) {
  expect_all([&](const Registers& registers) { return process.unwind({registers, {}, true}); });
}

TEST_P(PlantedChains, AreWholeBeyondACopy) {
  expect_all([&](const Registers& registers) {
    return process.unwind({registers, process.copy_at(registers, 512)});
  });
}

TEST_P(PlantedChains, AreWholeFromTheTwoRegistersOfABlockedThread) {
  // With neither a table nor its frame pointer, a frame that has grown cannot be measured.
  if (GetParam() == "no_tables") may_be_cut.insert({"aligned", "stale", "grown_large"});
  // The earlier chains have left a second way to the root. See Walk::best_rival.
  may_be_cut.insert("own_stale");
  if (kBytesPushedByCall == 0) may_be_cut.insert("stale");
  expect_all([&](const Registers& registers) {
    return process.unwind({Registers::of_blocked(registers.pc, registers.sp), {}, true});
  });
}

INSTANTIATE_TEST_SUITE_P(, PlantedChains,
                         ::testing::Values("plain", "optimised", "hardened", "debug_frame",
                                           "no_tables"),
                         [](const auto& way) { return way.param; });

class Unwinding : public ::testing::Test {
 protected:
  PlantedLibrary library{planted_file("optimised.so")};
  OwnProcess process;
};

TEST_F(Unwinding, ReadsNoLiveMemoryWhereTheCopyIsEnough) {
  library.run("chain", [&](const Registers& registers) {
    const std::string copy = process.copy_at(registers, 64 << 10);
    process.memory.reads = 0;
    const Stack stack = process.unwind({registers, copy});
    EXPECT_TRUE(stack.is_whole);
    EXPECT_FALSE(stack.outgrew_copy);
    EXPECT_EQ(process.memory.reads, 0);
    EXPECT_EQ(stack.frames[0].sp, registers.sp);
    EXPECT_EQ(stack.frames[0].end, stack.frames[1].sp);
  });
}

TEST_F(Unwinding, ReadsDeepAndLargeStacksInAFewReads) {
  for (const char* chain : {"deep", "large"}) {
    library.run(chain, [&](const Registers& registers) {
      process.memory.reads = 0;
      EXPECT_TRUE(process.unwind({registers, {}, true}).is_whole);
      EXPECT_LE(process.memory.reads, 12) << chain;
    });
  }
}

TEST_F(Unwinding, CutsAStackWhoseThreadHasGoneOnToOtherCalls) {
  if (kBytesPushedByCall == 0) GTEST_SKIP() << "the other calls leave this stack intact here";
  Registers then;
  std::string copy;
  library.run("large", [&](const Registers& registers) {
    then = registers;
    copy = process.copy_at(registers, 512);
  });
  // The large frame's return address is now another function's, in a stack that is whole.
  library.run("grown_large", [&](const Registers& /*now*/) {
    const Stack stack = process.unwind({then, copy});
    EXPECT_FALSE(stack.is_whole);
    EXPECT_TRUE(stack.outgrew_copy);
    EXPECT_EQ(planted_names(stack), (Names{"top", "large_frame"}));
  });
}

TEST_F(Unwinding, FindsTheCallerOfALeafWhoseReturnAddressIsInAnUnknownRegister) {
  if (kBytesPushedByCall != 0) GTEST_SKIP() << "calls push their return address here";
  library.run("chain", [&](const Registers& registers) {
    const auto leaf = reinterpret_cast<uint64_t>(dlsym(RTLD_DEFAULT, "getcontext"));
    const Stack stack = process.unwind({Registers::of_blocked(leaf, registers.sp), {}, true});
    EXPECT_TRUE(stack.is_whole);
    EXPECT_EQ(planted_names(stack), kChains.at("chain"));
  });
}

TEST_F(Unwinding, GoesThroughGeneratedCode) {
  // Each calls its argument, from a frame with no frame pointer.
#if defined(__x86_64__)
  const std::array<uint8_t, 13> code = {0x53, 0x48, 0x83, 0xec, 0x20, 0xff, 0xd7,
                                        0x48, 0x83, 0xc4, 0x20, 0x5b, 0xc3};
#else
  const std::array<uint32_t, 4> code = {0xf81e0ffe, 0xd63f0000, 0xf84207fe, 0xd65f03c0};
#endif
  auto* page = static_cast<char*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memcpy(page, code.data(), sizeof code);
  __builtin___clear_cache(page, page + sizeof code);
  static std::function<void()> inside;
  inside = [&] {
    library.run("chain", [&](const Registers& registers) {
      const Stack before = process.unwind({registers, {}, true});
      EXPECT_TRUE(before.met_unknown_code);
      EXPECT_FALSE(before.is_whole);
      process.space.read_maps();
      const Stack stack = process.unwind({registers, {}, true});
      EXPECT_TRUE(stack.is_whole);
      EXPECT_EQ(std::ranges::count(stack.frames, nullptr, &Frame::module), 1);
    });
  };
  reinterpret_cast<void (*)(void (*)())>(page)([] { inside(); });
  munmap(page, 4096);
}

TEST_F(Unwinding, NeverGoesPastAReturnAddressThatIsNonsense) {
  library.run("chain", [&](const Registers& registers) {
    const std::string copy = process.copy_at(registers, 64 << 10);
    const Stack whole = process.unwind({registers, copy});
    testing::holds([&](uint64_t noise) {
      const size_t last = *rc::gen::inRange<size_t>(0, whole.frames.size() - 1);
      const uint64_t nonsense =
          *rc::gen::element(noise, library.address_of("middle"), registers.sp);
      // Every word of that frame, and so its return address too.
      std::string spoiled = copy;
      for (uint64_t at = whole.frames[last].sp; at < whole.frames[last].end; at += sizeof nonsense)
        std::memcpy(&spoiled[at - registers.sp], &nonsense, sizeof nonsense);
      const Stack stack = process.unwind({registers, spoiled});
      RC_ASSERT(!stack.is_whole);
      RC_ASSERT(stack.frames.size() == last + 1);
    });
  });
}

}  // namespace
}  // namespace furrow::unwind
