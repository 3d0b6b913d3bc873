#include "output/render/notices.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.h"
#include "base/units.h"
#include "common/model/domains.h"

namespace furrow::output {
namespace {

constexpr uint32_t kAnnotationBits =
    bit_of(Domain::kRoctx) | bit_of(Domain::kNvtx) | bit_of(Domain::kItt) | bit_of(Domain::kUser);
constexpr uint32_t kDeviceWorkDomains =
    bit_of(Domain::kKernel) | bit_of(Domain::kCopy) | bit_of(Domain::kAlloc);
constexpr uint32_t kEveryDomain = ~uint32_t{0};

struct ApiDomains {
  std::string_view word;
  uint32_t domains;
};

// Any source may say what it does not record, and a trace stores only its words, which name the
// API.
constexpr auto kApiDomains = std::to_array<ApiDomains>({
    {"ROCTx", bit_of(Domain::kRoctx)},
    {"NVTX", bit_of(Domain::kNvtx)},
    {"ITT", bit_of(Domain::kItt)},
    {"OpenMP", bit_of(Domain::kOpenMp)},
    {"MPI", bit_of(Domain::kMpi)},
    {"OpenCL", bit_of(Domain::kOpenCl) | kDeviceWorkDomains},
    {"CUDA", bit_of(Domain::kCuda) | kDeviceWorkDomains},
    {"HIP", bit_of(Domain::kHip) | kDeviceWorkDomains},
    {"HSA", bit_of(Domain::kHsa) | kDeviceWorkDomains},
    {"NCCL", bit_of(Domain::kNccl)},
    {"PyTorch", bit_of(Domain::kTorch)},
    {"RCCL", bit_of(Domain::kRccl)},
});

uint32_t domains_touched_by(const trace::NoticeEntry& notice) {
  using enum Notice;
  if (notice.is(kOpenId) || notice.is(kBadTimes)) return bit_of(Domain::kItt);
  if (notice.is(kBadAttributes)) return bit_of(Domain::kNvtx);
  if (notice.is(kTooManyScopes)) return bit_of(Domain::kNvtx) | bit_of(Domain::kItt);
  if (notice.severity == Severity::kMisuse) return kAnnotationBits;
  if (!notice.is(kNotRecorded)) return kEveryDomain;
  // A word in a path is no API's name.
  const std::string words = notice.message.substr(0, notice.message.find(" /"));
  uint32_t domains = 0;
  for (const ApiDomains& api : kApiDomains) {
    if (words.find(api.word) != std::string::npos) domains |= api.domains;
  }
  return domains != 0 ? domains : kEveryDomain;
}

uint32_t domains_asked_for(const trace::Filter& filter) {
  uint32_t domains = 0;
  for (const std::string& name : filter.domains) {
    const auto* known = std::ranges::find(kDomains, name, &DomainSpec::name);
    if (known == kDomains.end()) return kEveryDomain;
    domains |= bit_of(static_cast<Domain>(known - kDomains.begin()));
  }
  return domains == 0 ? kEveryDomain : domains;
}

bool bears_on(const trace::NoticeEntry& notice, const trace::Filter& filter, Subject subject) {
  if (notice.severity == Severity::kDamage || notice.severity == Severity::kDropped) return true;
  if (notice.is(Notice::kStartCost)) return false;  // `diagnose` has it in Furrow's cost
  if (notice.is(Notice::kSamplesLost) || notice.is(Notice::kNotSampled) ||
      notice.is(Notice::kNoPythonFrames))
    return filter.domains.empty();
  if (notice.is(Notice::kClocksAligned))
    return subject != Subject::kDurations || filter.window != trace::Window{};
  return (domains_touched_by(notice) & domains_asked_for(filter)) != 0;
}

}  // namespace

std::vector<trace::NoticeEntry> notices_on(const trace::Trace& trace, Subject subject) {
  std::vector<trace::NoticeEntry> notices;
  std::ranges::copy_if(trace.notices, std::back_inserter(notices),
                       [&](const auto& notice) { return bears_on(notice, trace.filter, subject); });
  return notices;
}

std::string ending_of(const trace::Trace& trace) {
  const trace::Outcome outcome = trace.run.outcome;
  switch (outcome.kind) {
    case trace::Outcome::Kind::kExited: return fmt::format("Exited with status {}", outcome.code);
    case trace::Outcome::Kind::kSignalled:
      return fmt::format("Ended by signal {} ({})", outcome.code, strsignal(outcome.code));
    case trace::Outcome::Kind::kUnknown: break;
  }
  return trace.has(Notice::kImported) ? "Profiling ended" : "Last seen";
}

std::string text_of(const trace::NoticeEntry& notice) {
  const bool is_counted = notice.severity == Severity::kDropped || is_left_out(notice.key) ||
                          notice.is(Notice::kSamplesLost);
  if (notice.is(Notice::kImportMended) || notice.is(Notice::kImportLeftOut))
    return fmt::format("{} ({})", notice.message, readable_count(notice.count));
  if (!is_counted) return notice.message;
  std::string text = readable_count(notice.count) + " " + notice.message;
  if (notice.count != 1) return text;
  return replaced(replaced(text, "events were", "event was"), "samples were", "sample was");
}

std::string_view name_of(Severity severity) {
  constexpr std::array kNames = {"info", "warning", "misuse", "dropped", "damage"};
  static_assert(kNames.size() == static_cast<size_t>(Severity::kDamage) + 1);
  return kNames[static_cast<size_t>(severity)];
}

}  // namespace furrow::output
