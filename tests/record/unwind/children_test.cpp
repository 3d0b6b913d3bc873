// The planted chains, in other processes.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <set>

#include "record/unwind/planted.h"

namespace furrow::unwind {
namespace {

class PlantedChild {
 public:
  PlantedChild(const std::string& program, const char* chain, bool is_traced = false) {
    std::array<int, 2> input{};
    std::array<int, 2> output{};
    EXPECT_EQ(pipe2(input.data(), O_CLOEXEC) | pipe2(output.data(), O_CLOEXEC), 0);
    const File its_input(input[0]);
    const File its_output(output[1]);
    input_ = File(input[1]);
    output_ = File(output[0]);
    pid = fork();
    if (pid != 0) return;
    dup2(input[0], 0);
    dup2(output[1], 1);
    if (!is_traced || ptrace(PTRACE_TRACEME, 0, 0, 0) == 0)
      execl(program.c_str(), program.c_str(), chain, nullptr);
    _exit(1);
  }
  PlantedChild(const PlantedChild&) = delete;
  PlantedChild& operator=(const PlantedChild&) = delete;
  ~PlantedChild() {
    if (waitpid(pid, nullptr, WNOHANG) != 0) return;
    kill(pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  }

  void never_block() { input_ = File(); }

  // As the kernel shows them, once it has blocked at the top of its chain.
  [[nodiscard]] Registers blocked_registers(bool with_arguments = false) const {
    char byte = 0;
    EXPECT_EQ(read(output_.fd(), &byte, 1), 1);
    for (;; usleep(1000)) {
      std::ifstream call(fmt::format("/proc/{}/syscall", pid));
      std::vector<uint64_t> words;
      for (std::string word; call >> word;)
        words.push_back(std::strtoull(word.c_str(), nullptr, 0));
      if (words.empty()) return {};
      if (words.size() == 9)
        return Registers::of_blocked(words[8], words[7], {&words[1], with_arguments ? 6U : 0U});
    }
  }

  pid_t pid;

 private:
  File input_;
  File output_;
};

struct ChildProcess {
  explicit ChildProcess(pid_t pid) : memory(pid), space(pid, modules, memory) { space.read_maps(); }
  Stack unwind(const Registers& registers) {
    return Unwinder().unwind({registers, {}, true}, space);
  }

  Modules modules;
  ProcessMemory memory;
  AddressSpace space;
};

class Children : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const int own = 0;
    if (!ProcessMemory(getpid()).at<int>(reinterpret_cast<uint64_t>(&own)))
      GTEST_SKIP() << "process_vm_readv does not work here, as under QEMU";
  }

  // A static program has the C library's functions too.
  static Names up_to_main(const Stack& stack) {
    Names names = planted_names(stack);
    names.erase(std::ranges::find(names, "main"), names.end());
    std::erase_if(names, [](const std::string& name) {
      return name.empty() || name.starts_with("_") || name.starts_with("pthread_kill") ||
             name == "read" || name == "raise" || name == "gsignal" || name == "vfork";
    });
    return names;
  }

  std::string program = planted_file(GetParam());
};

TEST_P(Children, HaveWholeStacksWhileBlocked) {
  const std::map<const char*, Names> chains = {
      {"chain", {"top", "middle", "chain"}},
      {"stale", {"grows", "stale"}},
      {"own_stale", {"grows_late", "calls_pointer", "own_stale"}},
      {"realigned", {"realigned_frame", "realigned"}},
      {"signalled_elsewhere", {"top", "handler", "raises", "signalled_elsewhere"}},
      {"in_vfork", {"forks", "in_vfork"}},
  };
  for (const auto& [chain, names] : chains) {
    for (const bool with_arguments : {false, true}) {
      const PlantedChild child(program, chain);
      const Registers registers = child.blocked_registers(with_arguments);
      ChildProcess process(child.pid);
      const Stack stack = process.unwind(registers);
      EXPECT_TRUE(stack.is_whole) << chain;
      EXPECT_EQ(up_to_main(stack), names);
      EXPECT_TRUE(is_current(stack, process.space));
    }
  }
}

TEST_P(Children, KeepTheirStacksWhenTheProgramIsReplaced) {
  const std::string copy = fmt::format("{}-{}", program, getpid());
  std::filesystem::copy(program, copy);
  const PlantedChild child(copy, "chain");
  const Registers registers = child.blocked_registers();
  std::filesystem::remove(copy);
  std::filesystem::copy(planted_file("hardened.so"), copy);
  ChildProcess process(child.pid);
  const Stack stack = process.unwind(registers);
  std::filesystem::remove(copy);
  EXPECT_TRUE(stack.is_whole);
  EXPECT_EQ(up_to_main(stack), (Names{"top", "middle", "chain"}));
}

#if defined(__x86_64__)
// The true stack is kept by watching each call push its return address.
TEST_P(Children, HaveTheTrueStackAtEachInstruction) {
  PlantedChild child(program, "library_calls", true);
  child.never_block();
  int status = 0;
  waitpid(child.pid, &status, 0);
  if (!WIFSTOPPED(status)) GTEST_SKIP() << "ptrace is forbidden here";
  ChildProcess process(child.pid);
  std::vector<uint64_t> slots;
  std::set<std::string> modules;
  Registers last;
  int steps = 0;
  for (; WIFSTOPPED(status); waitpid(child.pid, &status, 0), ++steps) {
    user_regs_struct all{};
    ptrace(PTRACE_GETREGS, child.pid, 0, &all);
    const Registers now = Registers::of_ptrace(all);
    while (!slots.empty() && slots.back() < now.sp) slots.pop_back();
    if (now.sp == last.sp - 8) {
      const uint64_t pushed = process.memory.at<uint64_t>(now.sp).value_or(0);
      if (pushed > last.pc && pushed < last.pc + 16 && now.pc != pushed) slots.push_back(now.sp);
    }
    last = now;
    // Most of the instructions are the loader's loops.
    if (steps % 16 == 0 || modules.contains(program)) {
      Stack stack = process.unwind(now);
      if (stack.met_unknown_code && process.space.read_maps()) stack = process.unwind(now);
      std::vector<uint64_t> found;
      for (const Frame& frame : stack.frames) found.insert(found.begin(), frame.end - 8);
      found.erase(found.begin());
      ASSERT_EQ(std::pair(stack.is_whole, found), std::pair(true, slots))
          << stack.frames[0].module->path() << " " << stack.frames[0].address;
      modules.insert(stack.frames[0].module->path());
    }
    ptrace(PTRACE_SINGLESTEP, child.pid, 0, 0);
  }
  EXPECT_GT(steps, 3000);
  EXPECT_THAT(modules, ::testing::IsSupersetOf({program, std::string("[vdso]")}));
}
#endif

INSTANTIATE_TEST_SUITE_P(, Children, ::testing::Values("dynamic", "static"),
                         [](const auto& way) { return way.param; });

}  // namespace
}  // namespace furrow::unwind
