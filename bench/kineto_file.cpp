// kineto_file BYTES writes a trace of about that size, as PyTorch's profiler would for a training
// run with shapes and stacks. It has that profiler's fields and spacing, and its order: operators,
// then Python's calls, then device work with its launches.
#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <random>
#include <string>

namespace {

constexpr uint64_t kBytesPerLayer = 3'090;
constexpr uint64_t kLayersPerStep = 1'500;
constexpr uint64_t kPid = 4242;

enum class Section : uint8_t { kOperators, kPython, kDevice };

struct Layer {
  const char* outer;
  const char* inner;
  std::string kernel;
  std::string shapes;
  std::string function;
};

std::vector<Layer> made_up_layers() {
  constexpr std::array kOuter = {"linear", "conv2d", "layer_norm", "softmax", "gelu", "dropout"};
  constexpr std::array kInner = {"addmm", "cudnn_convolution", "native_layer_norm", "_softmax",
                                 "mul",   "native_dropout"};
  std::vector<Layer> layers;
  for (size_t at = 0; at < 300; ++at) {
    const size_t kind = at * 7 % kOuter.size();
    layers.push_back(
        {kOuter[kind], kInner[kind],
         fmt::format(
             "void at::native::vectorized_elementwise_kernel<{0}, at::native::{1}_kernel_"
             "cuda(at::TensorIteratorBase&)::{{lambda()#{0}}}::operator()() const::{{lambda("
             "c10::BFloat16)#1}}, std::array<char*, 2ul> >(int, std::array<char*, 2ul>)",
             at % 16, kInner[kind]),
         fmt::format("[[32, {0}, {1}], [{1}, {1}], [{1}]]", 64 << at % 5, 256 + 64 * (at % 23)),
         fmt::format("model/blocks.py({}): forward", 10 + at)});
  }
  return layers;
}

std::string microseconds(uint64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }

void event(const char* category, std::string_view name, bool is_host, uint64_t start, uint64_t ns,
           const std::string& args) {
  fmt::print(R"(
  {{
    "ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": {},
    "ts": {}, "dur": {},
    "args": {{
      {}
    }}
  }},)",
             category, name, is_host ? kPid : 0, is_host ? kPid : 7, microseconds(start),
             microseconds(ns), args);
}

void flow(bool is_host, uint64_t id, uint64_t time) {
  fmt::print(R"(
  {{
    "ph": "{}", "id": {}, "pid": {}, "tid": {}, "ts": {},
    "cat": "ac2g", "name": "ac2g"{}
  }},)",
             is_host ? 's' : 'f', id, is_host ? kPid : 0, is_host ? kPid : 7, microseconds(time),
             is_host ? "" : R"(, "bp": "e")");
}

// Each section goes through the same run again.
void write_section(Section section, uint64_t count, const std::vector<Layer>& layers) {
  std::mt19937_64 random(1);
  uint64_t host = 1'419'247'333'400'919;
  uint64_t device = host;
  uint64_t step_start = host;
  for (uint64_t at = 0; at < count; ++at) {
    const Layer& layer = layers[at % layers.size()];
    // The beginnings of six ranges, one inside the other, and then their ends.
    std::array<uint64_t, 12> times{};
    for (uint64_t& time : times) time = host += 300 + random() % 4'000;
    const auto length = [&](size_t depth) { return times[11 - depth] - times[depth]; };
    const uint64_t kernel_ns = 2'000 + random() % 40'000;
    const uint64_t kernel_start = std::max(device + 900 + random() % 300, times[6] + 3'000);
    device = kernel_start + kernel_ns;

    if (section == Section::kOperators) {
      for (const size_t depth : {2U, 3U, 4U}) {
        const std::array names = {layer.outer, "_dispatch", layer.inner};
        event(
            "cpu_op", fmt::format("aten::{}", names[depth - 2]), true, times[depth], length(depth),
            fmt::format(R"("External id": {0},"Record function id": 0, "Sequence number": {1}, )"
                        R"("Fwd thread id": 0, "Concrete Inputs": ["", "", ""], "Input type": )"
                        R"(["c10::BFloat16", "c10::BFloat16", "c10::BFloat16"], "Input Strides": )"
                        R"([[65536, 512, 1], [512, 1], [1]], "Input Dims": {2}, "Ev Idx": {0})",
                        3 * at + depth, at, layer.shapes));
      }
      if ((at + 1) % kLayersPerStep == 0) {
        event("user_annotation", fmt::format("ProfilerStep#{}", at / kLayersPerStep), true,
              step_start, host + 100 - step_start, R"("Record function id": 0)");
        step_start = host + 200;
      }
    } else if (section == Section::kPython) {
      for (const size_t depth : {0U, 1U}) {
        event("python_function",
              depth == 0 ? layer.function
                         : fmt::format("<built-in method {} of type object at 0x7f3a5c{:06x}>",
                                       layer.outer, at % 64 * 96),
              true, times[depth], length(depth),
              fmt::format(R"("Python parent id": {}, "Python id": {}, "Ev Idx": {})", 2 * at,
                          2 * at + depth, 3 * count + 2 * at + depth));
      }
    } else {
      const uint64_t correlation = 1000 + 13 * at;
      event("kernel", layer.kernel, false, kernel_start, kernel_ns,
            fmt::format(
                R"("External id": {}, "queued": 0, "device": 0, "context": 1, "stream": 7, )"
                R"("correlation": {}, "registers per thread": 32, "shared memory": 0, )"
                R"("blocks per SM": 5.925926, "warps per SM": 23.703703, "grid": [{}, 1, 1], )"
                R"("block": [128, 1, 1], "est. achieved occupancy %": 25)",
                3 * at + 4, correlation, 64 << at % 5));
      flow(false, correlation, kernel_start);
      event("cuda_runtime", "cudaLaunchKernel", true, times[5], length(5),
            fmt::format(R"("External id": {}, "cbid": 211, "correlation": {})", 3 * at + 4,
                        correlation));
      flow(true, correlation, times[5]);
    }
  }
}

}  // namespace

int main(int /*count*/, char** words) {
  const uint64_t count = std::stoull(words[1]) / kBytesPerLayer;
  const std::vector<Layer> layers = made_up_layers();
  std::fputs(R"({
  "schemaVersion": 1,
  "deviceProperties": [{"id": 0, "name": "made up"}],
  "distributedInfo": {"backend": "nccl", "rank": 0, "world_size": 1},
  "baseTimeNanoseconds": 1751410836000000000,
  "traceEvents": [)",
             stdout);
  for (const Section section : {Section::kOperators, Section::kPython, Section::kDevice})
    write_section(section, count, layers);
  fmt::print(R"(
  {{"name": "process_name", "ph": "M", "ts": 0, "pid": {}, "tid": 0, "args": {{"name": "python"}}}}
  ]
}}
)",
             kPid);
}
