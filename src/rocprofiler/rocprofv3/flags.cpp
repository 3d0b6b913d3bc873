#include "rocprofiler/rocprofv3/flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"

namespace furrow::rocprofv3 {
namespace {

using enum Takes;

constexpr std::string_view kNoCounters =
    "it needs the GPU's hardware counters, which Furrow does not read";
constexpr std::string_view kNoSampling =
    "it needs the GPU's PC sampling hardware, which Furrow does not drive";
constexpr std::string_view kNoThreadTrace =
    "it needs the GPU's thread trace hardware, which Furrow does not drive";

constexpr Flag refused(std::string_view name, Takes takes, std::string_view reason,
                       char letter = 0) {
  return {name, letter, takes, "", nullptr, "", reason};
}

constexpr auto kFlags = std::to_array<Flag>({
    {"input", 'i', kOne, "A YAML or JSON file of jobs"},
    {"output-file", 'o', kOne, "How file names start [%hostname%/%pid%]",
     "ROCPROF_OUTPUT_FILE_NAME"},
    {"output-directory", 'd', kOne, "Where they go [the working folder]", "ROCPROF_OUTPUT_PATH"},
    {"output-format", 0, kSome, "The formats [csv]", "ROCPROF_OUTPUT_FORMAT",
     "csv json pftrace otf2"},
    {"log-level", 0, kOne, "`fatal` keeps the files' names quiet", "ROCPROF_LOG_LEVEL",
     "fatal error warning info trace env"},

    {"runtime-trace", 'r', kTruth, "All but HSA calls and HIP's compiler calls"},
    {"sys-trace", 's', kTruth, "Everything"},
    {"marker-trace", 0, kTruth, "ROCTx ranges and marks", "ROCPROF_MARKER_API_TRACE"},
    {"kernel-trace", 0, kTruth, "Kernels", "ROCPROF_KERNEL_TRACE"},
    {"memory-copy-trace", 0, kTruth, "Copies", "ROCPROF_MEMORY_COPY_TRACE"},
    {"memory-allocation-trace", 0, kTruth, "Allocations and frees",
     "ROCPROF_MEMORY_ALLOCATION_TRACE"},
    {"scratch-memory-trace", 0, kTruth, "Scratch memory", "ROCPROF_SCRATCH_MEMORY_TRACE"},
    {"rccl-trace", 0, kTruth, "RCCL calls", "ROCPROF_RCCL_API_TRACE"},
    {"hip-trace", 0, kTruth, "All HIP calls"},
    {"hip-runtime-trace", 0, kTruth, "Those that programs write", "ROCPROF_HIP_RUNTIME_API_TRACE"},
    {"hip-compiler-trace", 0, kTruth, "Those that the compiler adds",
     "ROCPROF_HIP_COMPILER_API_TRACE"},
    {"hsa-trace", 0, kTruth, "All HSA calls"},
    {"hsa-core-trace", 0, kTruth, "Those of the core", "ROCPROF_HSA_CORE_API_TRACE"},
    {"hsa-amd-trace", 0, kTruth, "Those of AMD's extension", "ROCPROF_HSA_AMD_EXT_API_TRACE"},
    {"hsa-image-trace", 0, kTruth, "Those for images", "ROCPROF_HSA_IMAGE_EXT_API_TRACE"},
    {"hsa-finalizer-trace", 0, kTruth, "Those of the finalizer",
     "ROCPROF_HSA_FINALIZER_EXT_API_TRACE"},

    {"stats", 0, kTruth, "Write statistics of each domain", "ROCPROF_STATS"},
    {"summary", 'S', kTruth, "Print one table of all domains", "ROCPROF_STATS_SUMMARY"},
    {"summary-per-domain", 'D', kTruth, "Print a table for each domain",
     "ROCPROF_STATS_SUMMARY_PER_DOMAIN"},
    {"summary-groups", 0, kSome, "Print a table for each regular expression of domains"},
    {"summary-output-file", 0, kOne, "stdout, stderr or a name for the tables [stderr]"},
    {"summary-units", 'u', kOne, "Their unit of time [nsec]", "ROCPROF_STATS_SUMMARY_UNITS",
     "sec msec usec nsec"},

    {"mangled-kernels", 'M', kTruth, "Name kernels by their symbols"},
    {"truncate-kernels", 'T', kTruth, "Name kernels with no scope or parameters",
     "ROCPROF_TRUNCATE_KERNELS"},
    {"kernel-rename", 0, kTruth, "Name kernels after ROCTx ranges and marks",
     "ROCPROF_KERNEL_RENAME"},
    {"collection-period", 'p', kSome,
     "When to record, as DELAY:DURATION:REPEAT; 0 repeats for ever"},
    {"collection-period-unit", 0, kOne, "Their unit [sec]", nullptr, "hour min sec msec usec nsec"},
    {"preload", 0, kAny, "Libraries to load into the program first", "ROCPROF_PRELOAD"},

    // Accepted so that scripts keep working. See docs/rocprofv3.md.
    {"kokkos-trace", 0, kTruth, ""},
    {"rocdecode-trace", 0, kTruth, ""},
    {"kernel-include-regex", 0, kOne, ""},
    {"kernel-exclude-regex", 0, kOne, ""},
    {"kernel-iteration-range", 0, kSome, ""},
    {"perfetto-backend", 0, kOne, "", nullptr, "inprocess system"},
    {"perfetto-buffer-size", 0, kOne, ""},
    {"perfetto-buffer-fill-policy", 0, kOne, "", nullptr, "discard ring_buffer"},
    {"perfetto-shmem-size-hint", 0, kOne, ""},
    {"suppress-marker-preload", 0, kTruth, ""},
    {"echo", 0, kTruth, ""},

    refused("pmc", kAny, kNoCounters),
    refused("extra-counters", kOne, kNoCounters, 'E'),
    refused("list-avail", kTruth, kNoCounters, 'L'),
    refused("list-metrics", kTruth, kNoCounters),
    refused("pc-sampling-beta-enabled", kTruth, kNoSampling),
    refused("pc-sampling-unit", kOne, kNoSampling),
    refused("pc-sampling-method", kOne, kNoSampling),
    refused("pc-sampling-interval", kOne, kNoSampling),
    refused("advanced-thread-trace", kTruth, kNoThreadTrace),
    refused("att", kTruth, kNoThreadTrace),
    refused("att-library-path", kSome, kNoThreadTrace),
    refused("att-target-cu", kOne, kNoThreadTrace),
    refused("att-simd-select", kOne, kNoThreadTrace),
    refused("att-buffer-size", kOne, kNoThreadTrace),
    refused("att-shader-engine-mask", kOne, kNoThreadTrace),
    refused("att-parse", kOne, kNoThreadTrace),
    refused("att-perfcounters", kSome, kNoThreadTrace),
    refused("att-serialize-all", kTruth, kNoThreadTrace),
});

constexpr std::string_view kOn = "true";
constexpr std::string_view kOff = "false";

std::string_view truth_of(const std::string& value, const std::string& origin) {
  const auto is_among = [word = lowered(value)](std::string_view words) {
    return std::ranges::count(words_in(words, " "), word) != 0;
  };
  if (is_among("y yes t true on 1")) return kOn;
  if (is_among("n no f false off 0")) return kOff;
  throw Error("{}: '{}' is neither true nor false", origin, value);
}

// Sorted and in lower case, so that two spellings of one choice are equal.
std::vector<std::string> checked_choices(const Flag& flag, const std::vector<std::string>& values,
                                         const std::string& origin) {
  const std::vector<std::string> choices = words_in(flag.choices, " ");
  std::vector<std::string> words =
      words_in(lowered(fmt::to_string(fmt::join(values, " "))), " \t,;:");
  for (const std::string& word : words) {
    if (std::ranges::count(choices, word) != 0) continue;
    throw Error("{}: '{}' is not one of {}{}", origin, word, fmt::join(choices, ", "),
                did_you_mean(word, choices));
  }
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  return words;
}

}  // namespace

std::span<const Flag> all_flags() { return kFlags; }

const Flag* flag_named(std::string_view name) {
  const auto* found = std::ranges::find(kFlags, name, &Flag::name);
  return found != kFlags.end() ? found : nullptr;
}

void Choices::set(const Flag& flag, std::vector<std::string> values, const std::string& origin) {
  if (!flag.choices.empty()) values = checked_choices(flag, values, origin);
  if (values.size() > 1 && (flag.takes == kTruth || flag.takes == kOne)) {
    throw Error("{}: it takes one value, and has {}", origin, values.size());
  }
  if (flag.takes == kTruth)
    values = {std::string(values.empty() ? kOn : truth_of(values[0], origin))};
  if (!flag.refusal.empty() && (flag.takes != kTruth || values[0] == kOn)) {
    throw Error("{}: {}; leave it out to trace without it", origin, flag.refusal);
  }
  if (values.empty() && flag.takes != kAny) throw Error("{}: it needs a value", origin);
  chosen_[flag.name] = {std::move(values), origin};
}

void Choices::merge(const Choices& other) {
  for (const auto& [name, theirs] : other.chosen_) {
    const Choice& ours = chosen_.try_emplace(name, theirs).first->second;
    if (ours.values == theirs.values) continue;
    throw Error("{} is '{}', but {} is '{}'; give it in one place", theirs.origin,
                fmt::join(theirs.values, " "), ours.origin, fmt::join(ours.values, " "));
  }
}

void Choices::fill_from_environment() {
  for (const Flag& flag : kFlags) {
    const char* value = flag.variable != nullptr ? std::getenv(flag.variable) : nullptr;
    if (value != nullptr && *value != '\0' && !has(flag.name)) set(flag, {value}, flag.variable);
  }
}

bool Choices::is_on(std::string_view name) const { return text(name) == kOn; }

std::string Choices::text(std::string_view name, std::string_view otherwise) const {
  return has(name) ? list(name)[0] : std::string(otherwise);
}

std::vector<std::string> Choices::list(std::string_view name) const {
  if (flag_named(name) == nullptr) throw std::logic_error(fmt::format("no flag is {}", name));
  const auto found = chosen_.find(name);
  return found != chosen_.end() ? found->second.values : std::vector<std::string>{};
}

const std::string& Choices::origin(std::string_view name) const { return chosen_.at(name).origin; }

std::vector<std::string> words_in(std::string_view text, std::string_view separators) {
  std::vector<std::string> words;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find_first_of(separators, begin), text.size());
    if (end != begin) words.emplace_back(text.substr(begin, end - begin));
  }
  return words;
}

}  // namespace furrow::rocprofv3
