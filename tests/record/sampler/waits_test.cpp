// Stacks that test_waits.py cannot bring about at will, such as those of GPU runtimes.

#include "record/sampler/waits.h"

#include <gtest/gtest.h>

#include <deque>

namespace furrow::testing {
namespace {

using trace::ThreadState;

// Each frame is a module and a function, innermost first.
ThreadState state_with(ThreadState state,
                       const std::vector<std::pair<const char*, const char*>>& frames) {
  std::deque<symbols::Code> codes;
  std::vector<const symbols::Code*> stack;
  for (const auto& [module, function] : frames) {
    const symbols::Family family = symbols::family_of_module(module);
    codes.push_back({{{.function = function, .layer = layer_of(family)}},
                     family,
                     symbols::purpose_of(function)});
    stack.push_back(&codes.back());
  }
  return sampler::state_in_stack(state, stack);
}

constexpr const char* kLibc = "/lib/libc.so.6";

TEST(StateInStack, AWaitInsideAGpuRuntimeIsForTheDeviceOnlyIfTheProgramCalledIt) {
  EXPECT_EQ(state_with(ThreadState::kRunning, {{"libcuda.so.570.1", ""},
                                               {"libcudart.so.12", "cudaStreamSynchronize"},
                                               {"app", "step"}}),
            ThreadState::kSpinning);
  EXPECT_EQ(
      state_with(ThreadState::kRunning, {{"libcudart.so.12", "cudaLaunchKernel"}, {"app", "step"}}),
      ThreadState::kRunning);
  EXPECT_EQ(state_with(ThreadState::kPeers,
                       {{kLibc, "sem_wait"}, {"libamdhip64.so.6", "hipMemcpy"}, {"app", "step"}}),
            ThreadState::kDevice);
  EXPECT_EQ(state_with(ThreadState::kPeers,
                       {{kLibc, "sem_wait"}, {"libamdhip64.so.6", ""}, {kLibc, "clone3"}}),
            ThreadState::kPeers);
}

TEST(StateInStack, AThreadThatYieldsOnlyWaits) {
  EXPECT_EQ(state_with(ThreadState::kRunning, {{kLibc, "sched_yield"}, {"app", "await"}}),
            ThreadState::kSpinning);
}

TEST(StateInStack, CopyingAndInputInsideMpiAreWork) {
  for (const char* copy : {"__memmove_avx_unaligned_erms", ""}) {
    EXPECT_EQ(state_with(ThreadState::kRunning,
                         {{kLibc, copy}, {"libmpi.so.40", "MPI_Recv"}, {"app", "step"}}),
              ThreadState::kRunning);
  }
  EXPECT_EQ(state_with(ThreadState::kLock,
                       {{kLibc, "fcntl"}, {"libmpich.so.12", "PMPI_File_write"}, {"app", "save"}}),
            ThreadState::kLock);
  EXPECT_EQ(state_with(ThreadState::kSocket,
                       {{kLibc, "poll"}, {"libmpich.so.12", "PMPI_Recv"}, {"app", "step"}}),
            ThreadState::kPeers);
}

TEST(StateInStack, AWorkerOfOpenBlasIdlesOnlyInItsOutermostFunction) {
  constexpr const char* kBlas = "libscipy_openblas64_-ff651d7f.so";
  EXPECT_EQ(state_with(ThreadState::kRunning, {{kBlas, ""}, {kLibc, ""}}), ThreadState::kSpinning);
  EXPECT_EQ(state_with(ThreadState::kRunning, {{kBlas, ""}, {kBlas, ""}, {kLibc, ""}}),
            ThreadState::kRunning);
  EXPECT_EQ(state_with(ThreadState::kRunning, {{kBlas, "dgemm_kernel"}}), ThreadState::kRunning);
}

TEST(StateInStack, ALockStaysOneInAStrippedLibcAndWhereItIsMadeOfACondition) {
  EXPECT_EQ(state_with(ThreadState::kLock, {{kLibc, ""}, {kLibc, "malloc"}, {"app", "grow"}}),
            ThreadState::kLock);
  EXPECT_EQ(state_with(ThreadState::kLock, {{kLibc, "pthread_cond_timedwait"}, {"python3.11", ""}}),
            ThreadState::kLock);
  EXPECT_EQ(state_with(ThreadState::kLock, {{kLibc, "syscall"}, {"app", ""}}), ThreadState::kPeers);
}

}  // namespace
}  // namespace furrow::testing
