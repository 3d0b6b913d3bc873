#include "trace/format/kernel_kind.h"

#include <array>
#include <string>

#include "base/text.h"

namespace furrow::trace {
namespace {

struct KindRule {
  Detail kind;
  std::string_view parts;  // any of these, with | between them; a space is the edge of a word
};

// The first that fits holds.
constexpr auto kKindRules = std::to_array<KindRule>({
    // PyTorch's compiler goes on to list all the operators that were near.
    {Detail::kElementwise, " triton poi "},
    {Detail::kReduction, " triton red | triton per "},
    {Detail::kCommunication,
     " nccl| rccl| msccl| oneccl| nvshmem| rocshmem| deep ep | cross device reduce | all reduce "
     "| allreduce| all gather | allgather| reduce scatter | all to all | alltoall"},
    {Detail::kDataMovement, " reshape and cache | nchw to | nhwc to "},
    {Detail::kAttention, "attention| attn | flash | fmha| sdpa | mha | mla | bwd kernel "},
    {Detail::kConvolution,
     " conv |convol|winograd|scudnn|hcudnn| cask | fprop|dgrad|wgrad| igemm fwd | igemm bwd "
     "| igemm wrw | bwd weight | implicit gemm | im col | col im "},
    {Detail::kMatrixProduct,
     "gemm|gemv|matmul| mat mul | cijk | nvjet | mm | bmm | addmm "
     "| split kreduce | marlin "},
    {Detail::kOptimizer, " multi tensor apply | adam| sgd | lamb | adagrad "},
    {Detail::kNormalization,
     " batch norm|batchnorm| layer norm|layernorm| group norm|groupnorm| instance norm| rms norm"
     "|rmsnorm| bn |softmax| soft max | gamma beta | rowwise moments "},
    {Detail::kTransform, "fft"},
    {Detail::kDataMovement,
     " copy | memcpy| memset| fill buffer | transpose| permute | gather | scatter | index select "
     "| index elementwise | cat array | split embedding | embedding bag | sub tensor op "},
    {Detail::kReduction,
     " reduce| reduction| scan | sort | topk | top k | sum | argmax | lpnorm "
     "| pool |pooling| histogram "},
    {Detail::kElementwise,
     "elementwise|pointwise| dropout | rotary | quantize | gelu | silu | relu "
     "| act and mul | transform kernel | scal | scale |axpy"},
});

// In small letters, with one space around each: " nccl dev kernel " for "ncclDevKernel_2(int)".
// Parameters are left out, and so are template arguments unless they are wanted.
std::string words_of_kernel(std::string_view name, bool with_templates) {
  constexpr size_t kMostLetters = 256;
  const auto is_small = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  std::string words = " ";
  int depth = 0;
  char before = ' ';
  for (const char letter : name) {
    if (letter == '(' || (letter == '<' && !with_templates)) ++depth;
    if ((letter == ')' || (letter == '>' && !with_templates)) && depth > 0) --depth;
    const bool is_capital = letter >= 'A' && letter <= 'Z';
    const bool counts = depth == 0 && (is_capital || is_small(letter));
    if ((!counts || (is_capital && is_small(before))) && words.back() != ' ') words += ' ';
    if (counts) words += is_capital ? static_cast<char>(letter - 'A' + 'a') : letter;
    if (words.size() >= kMostLetters) break;
    before = letter;
  }
  return replaced(words + ' ', " fbgemm ", " ");  // a library, with kernels of all kinds
}

bool has_any_part(std::string_view words, std::string_view parts) {
  while (!parts.empty()) {
    const std::string_view part = parts.substr(0, parts.find('|'));
    if (words.find(part) != std::string_view::npos) return true;
    parts.remove_prefix(std::min(parts.size(), part.size() + 1));
  }
  return false;
}

}  // namespace

// Template arguments tell only where the function's own name does not, as in cutlass::Kernel<...>.
// They never make it communication, since a block's own reduction is an "all reduce" too.
Detail kind_of_kernel(std::string_view name) {
  for (const bool with_templates : {false, true}) {
    const std::string words = words_of_kernel(name, with_templates);
    for (const auto& [kind, parts] : kKindRules) {
      if (with_templates && kind == Detail::kCommunication) continue;
      if (has_any_part(words, parts)) return kind;
    }
  }
  return Detail::kNone;
}

std::string_view word_for_kernels(Detail kind) {
  switch (kind) {
    case Detail::kCommunication: return "communication";
    case Detail::kMatrixProduct: return "matrix product";
    case Detail::kConvolution: return "convolution";
    case Detail::kAttention: return "attention";
    case Detail::kNormalization: return "normalization";
    case Detail::kReduction: return "reduction";
    case Detail::kElementwise: return "elementwise";
    case Detail::kDataMovement: return "data movement";
    case Detail::kTransform: return "FFT";
    case Detail::kOptimizer: return "optimizer";
    default: return "other";
  }
}

}  // namespace furrow::trace
