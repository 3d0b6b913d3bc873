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

TEST(FunctionName, KnowsBothOfRustsSchemes) {
  EXPECT_EQ(function_name("_ZN1r1G5relax17h21860c1ed1ef7c78E.llvm.1234"), "r::G::relax");
  EXPECT_EQ(function_name("_ZN4core3ptr25drop_in_place$LT$r..G$GT$17h33f50d94166b17b1E"),
            "core::ptr::drop_in_place<r::G>");
  EXPECT_EQ(
      function_name(
          "_RNvMNtNtNtNtCsjrHSEGnQ3l9_3std3sys4sync5mutex5futexNtB2_5Mutex14lock_contended.cold"),
      "<std::sys::sync::mutex::futex::Mutex>::lock_contended");
}

TEST(FunctionName, KnowsFortransModules) {
  EXPECT_EQ(function_name("__fields_MOD_relax._omp_fn.0"), "fields::relax");
  EXPECT_EQ(function_name("__fields.inner_MOD_relax"), "fields::relax");
  EXPECT_EQ(function_name("_QMfieldsPrelax..omp_par"), "fields::relax");
  EXPECT_EQ(function_name("_QMfieldsFrelaxPsweep"), "fields::relax::sweep");
  EXPECT_EQ(function_name("fields_mp_relax_"), "fields::relax");
  EXPECT_EQ(function_name("MAIN__._omp_fn.0"), "MAIN");
  EXPECT_EQ(function_name("_QQmain"), "MAIN");
  for (const char* other : {"dgemm_", "s_mp_add", "_Query", "__PyNumber_MOD_slot"}) {
    EXPECT_EQ(function_name(other), other);
  }
}

TEST(FunctionName, ReadsTheNameOfAVeryLongSymbol) {
  EXPECT_EQ(function_name("_ZN5Eigen4gemmE" + std::string(100'000, 'd')), "Eigen::gemm");
}

TEST(FunctionName, CutsANameThatDoublesWithEachArgument) {
  std::string symbol = "_Z1fI1pIiiE";
  for (const char earlier : std::string_view("123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    symbol += std::string("S0_IS") + earlier + "_S" + earlier + "_E";
  }
  const std::string name = function_name(symbol + "Evv");
  EXPECT_TRUE(name.starts_with("f<p<int, int>, p<p<int, int>, p<int, int> >")) << name;
  EXPECT_LT(name.size(), 5000U);
}

TEST(FunctionName, KeepsWhatItCannotDemangle) { EXPECT_EQ(function_name("_Z9cut"), "_Z9cut"); }

}  // namespace
}  // namespace furrow::testing
