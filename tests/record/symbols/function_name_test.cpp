#include "record/symbols/function_name.h"

#include <gtest/gtest.h>

namespace furrow::testing {
namespace {

using symbols::function_name;

TEST(FunctionName, DropsWhatCompilersAdd) {
  EXPECT_EQ(function_name("main._omp_fn.0"), "main");
  EXPECT_EQ(function_name("solve.omp_outlined_debug__"), "solve");
  EXPECT_EQ(function_name("memcpy@@GLIBC_2.14"), "memcpy");
  EXPECT_EQ(function_name("_Z4stepi.constprop.0"), "step");
}

TEST(FunctionName, DropsParametersAndReturnTypes) {
  EXPECT_EQ(function_name("_ZNK2md6Solver4stepEPFviE"), "md::Solver::step");
  EXPECT_EQ(function_name("_Z3sumIdLi3EET_PKS0_"), "sum<double, 3>");
  EXPECT_EQ(function_name("_ZN12_GLOBAL__N_14workEv"), "(anonymous namespace)::work");
  EXPECT_EQ(function_name("_ZN6KernelclEi"), "Kernel::operator()");
}

TEST(FunctionName, KeepsWhatItCannotDemangle) { EXPECT_EQ(function_name("_Z9cut"), "_Z9cut"); }

}  // namespace
}  // namespace furrow::testing
