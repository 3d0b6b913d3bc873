// Files that change under a process.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <fstream>

#include "record/unwind/planted.h"

namespace furrow::unwind {
namespace {

namespace fs = std::filesystem;

// One of the two ways has a build id, and one has none.
class MappedFiles : public ::testing::TestWithParam<std::string> {
 protected:
  MappedFiles() { fs::copy(planted_file(GetParam() + ".so"), path); }
  ~MappedFiles() override { fs::remove(path); }

  void replace() const {
    fs::remove(path);
    fs::copy(other, path);
  }
  void rewrite() const { std::ofstream(path) << std::ifstream(other).rdbuf(); }

  // A mapping that is not really made, so that its file can be spoilt with no harm to this process.
  [[nodiscard]] Region region() const {
    struct stat status{};
    stat(path.c_str(), &status);
    return {kStart, kStart + static_cast<uint64_t>(status.st_size), 0, status.st_dev, status.st_ino,
            path};
  }
  const Module* module_of(OwnProcess& process) const {
    const Module* found = nullptr;
    process.space.for_each_module([this](std::string_view each) { return each == path; },
                                  [&](const Module& module, uint64_t) { found = &module; });
    return found;
  }

  static Stack stack_in(const PlantedLibrary& library, OwnProcess& process) {
    Stack stack;
    library.run("chain", [&](const Registers& at) { stack = process.unwind({at, {}, true}); });
    return stack;
  }

  static constexpr uint64_t kStart = 0x1000'0000'0000;
  std::string path = planted_file(fmt::format("copy-{}.so", getpid()));
  std::string other = planted_file("plain.so");
};

TEST_P(MappedFiles, AreNotTakenForTheirReplacement) {
  OwnProcess process;
  process.space.map(region());
  const File keeps_its_inode = File::open(path, O_RDONLY);
  replace();
  EXPECT_FALSE(module_of(process)->file());
}

TEST_P(MappedFiles, AreNotOpenedOnceRewritten) {
  OwnProcess process;
  process.space.map(region());
  rewrite();
  EXPECT_FALSE(module_of(process)->file());
}

TEST_P(MappedFiles, AreOpenedAnewWhenMappedAfterARewrite) {
  OwnProcess process;
  process.space.map(region());
  const Module* before = module_of(process);
  EXPECT_FALSE(before->has_changed());
  rewrite();
  EXPECT_TRUE(before->has_changed());
  process.space.map(region());
  EXPECT_NE(module_of(process), before);
  EXPECT_EQ(module_of(process)->file().size(), fs::file_size(other));
}

TEST_P(MappedFiles, GiveACutStackOnceTruncated) {
  OwnProcess process;
  process.space.map(region());
  const uint64_t code = module_of(process)->layout().code[0].address;
  fs::resize_file(path, 0);
  const std::string copy(4096, '\0');
  const Stack stack = process.unwind({Registers::of_blocked(kStart + code + 64, 0x1000), copy});
  EXPECT_FALSE(stack.is_whole);
  ASSERT_EQ(stack.frames.size(), 1);
  EXPECT_EQ(stack.frames[0].function, 0);
}

TEST_P(MappedFiles, KeepTheirStacksOnceDeleted) {
  const PlantedLibrary library(path);
  OwnProcess process;
  stack_in(library, process);
  replace();
  process.space.read_maps();
  const Stack stack = stack_in(library, process);
  EXPECT_EQ(planted_names(stack), (Names{"top", "middle", "chain"}));
  EXPECT_TRUE(stack.is_whole);
}

TEST_P(MappedFiles, AreFoundByTheirContentsWhereDevicesDisagree) {
  const PlantedLibrary library(path);
  OwnProcess process;
  const uint64_t bias = process.space.locate(library.address_of("top"))->bias;
  Region overlaid = region();
  overlaid.end += bias - overlaid.start;
  overlaid.start = bias;
  ++overlaid.device;
  process.space.map(overlaid);
  EXPECT_TRUE(module_of(process)->file());

  replace();
  overlaid.inode = region().inode;
  process.space.map(overlaid);
  EXPECT_FALSE(module_of(process)->file());
}

TEST_P(MappedFiles, AreToldFromTheNextAtTheSameAddress) {
  std::optional<PlantedLibrary> library(path);
  OwnProcess process;
  const Stack first = stack_in(*library, process);
  const uint64_t version = process.space.version();
  process.space.read_maps();
  EXPECT_EQ(process.space.version(), version);

  library.reset();
  replace();
  library.emplace(path);
  EXPECT_FALSE(is_current(first, process.space));
  process.space.read_maps();
  EXPECT_NE(process.space.version(), version);
  const Stack second = stack_in(*library, process);
  EXPECT_TRUE(second.is_whole);
  EXPECT_TRUE(is_current(second, process.space));
  EXPECT_NE(second.frames[0].module, first.frames[0].module);
  EXPECT_EQ(planted_names(second), (Names{"top", "middle", "chain"}));
}

TEST_P(MappedFiles, LeaveFewDescriptorsOpenOverManyPrograms) {
  const auto descriptors = [] {
    return std::distance(fs::directory_iterator("/proc/self/fd"), {});
  };
  OwnProcess process;
  const auto before = descriptors();
  for (int program = 0; program < 100; ++program) {
    replace();
    process.space.map(region());
    EXPECT_TRUE(module_of(process)->file());
    process.modules.take_unused(4);
  }
  EXPECT_EQ(descriptors(), before + 5);
}

INSTANTIATE_TEST_SUITE_P(, MappedFiles, ::testing::Values("optimised", "no_tables"),
                         [](const auto& way) { return way.param; });

TEST(AddressSpace, KeepsTheEndsOfAMappingThatAnotherSplits) {
  const PlantedLibrary library(planted_file("plain.so"));
  OwnProcess process;
  const uint64_t middle = library.address_of("middle");
  const AddressSpace::Located whole = *process.space.locate(middle);
  process.space.map({.start = middle, .end = middle + 4, .path = "//anon"});
  EXPECT_EQ(process.space.locate(middle)->module, nullptr);
  for (const uint64_t address : {middle - 1, middle + 4}) {
    EXPECT_EQ(process.space.locate(address)->module, whole.module);
    EXPECT_EQ(process.space.locate(address)->bias, whole.bias);
  }
}

}  // namespace
}  // namespace furrow::unwind
