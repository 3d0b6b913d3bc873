#include "export/notices.h"

#include <algorithm>
#include <array>

#include "model/domains.h"

namespace furrow::exporting {
namespace {

constexpr uint32_t kAnnotationDomains =
    bit_of(Domain::kRoctx) | bit_of(Domain::kNvtx) | bit_of(Domain::kItt) | bit_of(Domain::kUser);
constexpr uint32_t kDeviceWorkDomains =
    bit_of(Domain::kKernel) | bit_of(Domain::kCopy) | bit_of(Domain::kAlloc);
constexpr uint32_t kEveryDomain = ~uint32_t{0};

struct ApiDomains {
  std::string_view word;
  uint32_t domains;
};

// A trace does not store a notice's domain, but the message names the API that it is about.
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
    {"RCCL", bit_of(Domain::kRccl)},
});

bool is_notice(const trace::NoticeEntry& entry, Notice notice) {
  return entry.key == spec_of(notice).key;
}

uint32_t domains_touched_by(const trace::NoticeEntry& notice) {
  const bool is_misuse = notice.severity == Severity::kMisuse;
  if (!is_misuse && !is_notice(notice, Notice::kNotRecorded) &&
      !is_notice(notice, Notice::kTooManyScopes)) {
    return kEveryDomain;
  }
  // A word in a path is no API's name.
  const std::string words = notice.message.substr(0, notice.message.find(" /"));
  uint32_t domains = 0;
  for (const ApiDomains& api : kApiDomains) {
    if (words.find(api.word) != std::string::npos) domains |= api.domains;
  }
  if (domains != 0) return domains;
  return is_misuse ? kAnnotationDomains : kEveryDomain;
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
  if (is_notice(notice, Notice::kStartCost)) return false;  // `diagnose` has it in Furrow's cost
  if (is_notice(notice, Notice::kClocksAligned))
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

}  // namespace furrow::exporting
