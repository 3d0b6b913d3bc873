// The part of Results that gives its records to the recording.
#include <fmt/core.h>

#include "import/amd/events.h"
#include "import/rocprofv3/results.h"

namespace furrow::import::rocprofv3 {

// Valid until the next call.
const std::string& Results::text(LabelId id) {
  constexpr size_t kMostBytes = 16 << 20;
  constexpr size_t kEntryBytes = 80;
  if (recent_bytes_ > kMostBytes) {
    recent_texts_.clear();
    recent_bytes_ = 0;
  }
  const auto [entry, is_new] = recent_texts_.try_emplace(id);
  if (is_new) {
    entry->second = texts_.get(id).text;
    recent_bytes_ += entry->second.size() + kEntryBytes;
  }
  return entry->second;
}

int32_t Results::device_of(Process& process, uint64_t agent) const {
  const auto found = gpus_.find(agent);
  if (found == gpus_.end()) return kHost;
  const auto& [number, model] = found->second;
  if (!model.empty()) process.devices.try_emplace(number, model);
  return number;
}

void Results::write() {
  Process& process = recording_.process(facts_.pid);
  process.command = facts_.command;
  process.rank = facts_.rank;
  std::pair<int64_t, LabelId> message{};
  records_.drain([&](const Spool::Key& key, Spool::Words words) {
    if (static_cast<Record>(words[kRecord]) == Record::kMessage) {
      message = {key.time, LabelId{words[1]}};
      return;
    }
    const bool has_message = message.first == key.time && message.second != LabelId{};
    write_record(process, static_cast<uint64_t>(key.time), words,
                 has_message ? std::string_view(text(message.second)) : "");
  });
}

void Results::write_record(Process& process, uint64_t correlation, Spool::Words words,
                           std::string_view message) {
  const auto record = static_cast<Record>(words[kRecord]);
  if (record == Record::kCountedKernel && has_dispatches_) return;
  if (record == Record::kKernel || record == Record::kCountedKernel)
    return write_kernel(process, correlation, words);

  const Spool::Words own = words.subspan(kOwnWords);
  const auto start = static_cast<Time>(words[kStart]);
  const auto end = static_cast<Time>(words[kEnd]);
  if (record == Record::kCopy) {
    const CopyLaunch copy{{correlation, 0, 0, 0},
                          Transfer::kCopy,
                          device_of(process, own[0]),
                          device_of(process, own[1]),
                          own[2]};
    return amd::add_copy(recording_, process, copy, start, end,
                         static_cast<uint32_t>(words[kThread]));
  }

  // Kinds and operations are numbered anew in each version, so only the file can name them.
  if (words[kKind] >= kinds_.size() || words[kOperation] >= kinds_[words[kKind]].operations.size())
    return recording_.unreadable("the file does not name their operations");
  const Kind& kind = kinds_[words[kKind]];
  const std::string& operation = kind.operations[words[kOperation]];
  const Thread& thread = recording_.thread(process, static_cast<int64_t>(words[kThread]));
  if (record == Record::kCall)
    return amd::add_call(recording_, thread, {kind.name, operation, message, correlation}, start,
                         end);

  using enum MemoryAction;
  const bool is_free = operation.ends_with("FREE") || operation.ends_with("RECLAIM");
  const MemoryAction action = record == Record::kScratch
                                  ? (is_free ? kFreeScratch : kAllocateScratch)
                                  : (is_free ? kFree : kAllocate);
  amd::add_memory_change(recording_, thread,
                         {action, device_of(process, own[0]), own[1], own[2], correlation}, start,
                         end);
}

void Results::write_kernel(Process& process, uint64_t correlation, Spool::Words words) {
  const Spool::Words own = words.subspan(kOwnWords);
  const auto small = [&](size_t at) { return static_cast<uint32_t>(own[at]); };
  const auto symbol = symbols_.find(own[3]);
  std::string stand_in;
  if (symbol == symbols_.end()) {
    recording_.mended("events whose name is not in the file");
    stand_in = fmt::format("kernel {}", own[3]);
  }
  const KernelLaunch launch{{correlation, std::max(device_of(process, own[0]), 0), own[1], 0},
                            stand_in.empty() ? text(symbol->second) : stand_in,
                            own[2],
                            own[3],
                            {small(4), small(5), small(6)},
                            {small(7), small(8), small(9)},
                            small(10),
                            small(11)};
  recording_.kernel(process, launch, static_cast<Time>(words[kStart]),
                    static_cast<Time>(words[kEnd]), {"", static_cast<uint32_t>(words[kThread])});
}

}  // namespace furrow::import::rocprofv3
