#include "trace/format/kernel_kind.h"

#include <gtest/gtest.h>

namespace furrow::trace {
namespace {

TEST(KernelKind, GoesByTheWordsOfTheName) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases = {
      {"ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)",
       "communication"},
      {"void vllm::cross_device_reduce_1stage<half, 8>(vllm::RankData*)", "communication"},
      {"ampere_sgemm_128x64_nn", "matrix product"},
      {"Cijk_Ailk_Bljk_BBS_BH_MT128x128x32", "matrix product"},
      {"void cutlass::Kernel2<cutlass_80_simt_sgemm_64x64_nn>(Params)", "matrix product"},
      {"sm80_xmma_fprop_implicit_gemm_indexed_tf32f32", "convolution"},
      {"_ZN2ck16tensor_operation6device23kernel_grouped_conv_fwdINS_12GridwiseGemm", "convolution"},
      {"void flash::flash_fwd_kernel<Traits<64>>(Params)", "attention"},
      {"void at::native::(anonymous namespace)::vectorized_layer_norm_kernel<float>(int)",
       "normalization"},
      {"void at::native::elementwise_kernel<128, batch_norm_update<float>>(int)", "elementwise"},
      {"void at::native::reduce_kernel<512, 1, ReduceOp<float>>(ReduceOp<float>)", "reduction"},
      {"__amd_rocclr_copyBuffer", "data movement"},
      // These only look like communication or convolution.
      {"triton_poi_fused_all_reduce_add_0", "elementwise"},
      {"small_reduce(float*)", "reduction"},
      {"void solve<BlockAllReduce>(ncclComm*)", "reduction"},
      {"funcclass(ncclComm*)", "other"},
      {"convert(float*)", "other"},
      {"", "other"},
      {")>>((<", "other"},
  };
  for (const auto& [name, word] : cases)
    EXPECT_EQ(word_for_kernels(kind_of_kernel(name)), word) << name;
}

}  // namespace
}  // namespace furrow::trace
