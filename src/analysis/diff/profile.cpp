#include "analysis/diff/profile.h"

#include <bit>
#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>

#include "analysis/diff/names.h"
#include "analysis/hash_index.h"
#include "analysis/roles.h"
#include "trace/pass.h"

namespace furrow::analysis::diff {
namespace {

class Profiler {
 public:
  explicit Profiler(uint64_t from_ns) : from_ns_(from_ns) {}

  void next_chunk(const trace::Thread& /*thread*/) {}
  void mark(const trace::Thread& /*thread*/, const trace::Event& /*event*/) {}
  void counter(const trace::Thread& /*thread*/, const trace::Event& /*event*/) {}

  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* /*parent*/) {
    range.memo = &entry_for(*range.label);
  }

  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    auto* entry = static_cast<Entry*>(range.memo);
    const uint64_t total_ns = ending.ns - range.start_ns;
    profile_.unfinished += ending.unfinished ? 1 : 0;
    busy_ns_of(thread.index) += range.self_ns;
    if (range.start_ns < from_ns_) [[unlikely]] {
      resumed_.push_back({thread.index, entry, range.start_ns, range.self_ns, total_ns});
    } else {
      entry->calls.add(thread.index, range.start_ns, range.self_ns, total_ns);
    }
  }

  void suspend(const trace::Thread& thread, const trace::Range& range) {
    busy_ns_of(thread.index) += range.self_ns;
    suspended_.push_back(
        {thread.index, static_cast<Entry*>(range.memo), range.start_ns, range.self_ns, 0});
  }

  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
    const uint64_t ns = ending.ns - event.start_ns;
    profile_.unfinished += ending.unfinished ? 1 : 0;
    busy_ns_of(thread.index) += ns;
    entry_for(*event.label).calls.add(thread.index, event.start_ns, ns, ns);
  }

  void merge(Profiler& later) {
    if (profile_.entries.empty()) {  // spares a second copy of every name
      std::swap(profile_.kinds, later.profile_.kinds);
      std::swap(profile_.entries, later.profile_.entries);
      std::swap(index_, later.index_);
      std::swap(names_of_stem_, later.names_of_stem_);
    }
    const auto ours = [this](const Entry& theirs) {
      return &find_entry(*profile_.kinds.insert(*theirs.kind).first, theirs.name);
    };
    for (const Entry& theirs : later.profile_.entries) ours(theirs)->calls.merge(theirs.calls);
    for (const Piece& piece : later.resumed_) {
      Entry* entry = ours(*piece.entry);
      const auto earlier = open_self_ns_.extract({piece.thread, entry, piece.start_ns});
      entry->calls.add(piece.thread, piece.start_ns,
                       piece.self_ns + (earlier ? earlier.mapped() : 0), piece.total_ns);
    }
    for (const Piece& piece : later.suspended_) {
      open_self_ns_[{piece.thread, ours(*piece.entry), piece.start_ns}] += piece.self_ns;
    }
    profile_.unfinished += later.profile_.unfinished;
    for (const auto& [thread, ns] : later.busy_ns_) busy_ns_[thread] += ns;
  }

  Profile finish(uint64_t duration_ns) && {
    for (Entry& entry : profile_.entries) {
      entry.calls.settle();
      profile_.self_ns += entry.calls.self().ns;
    }
    uint64_t busiest_ns = 0;
    for (const auto& [thread, ns] : busy_ns_) busiest_ns = std::max(busiest_ns, ns);
    profile_.duration_ns = duration_ns;
    profile_.outside_ns = duration_ns - std::min(busiest_ns, duration_ns);
    profile_.threads = busy_ns_.size();
    return std::move(profile_);
  }

 private:
  // One share's part of a range that reaches into another.
  struct Piece {
    size_t thread;
    const Entry* entry;
    uint64_t start_ns;
    uint64_t self_ns;
    uint64_t total_ns;
  };

  static uint64_t hash_of(const Kind& kind, const std::string& name) {
    return HashIndex::combine(std::bit_cast<uintptr_t>(&kind), std::hash<std::string>()(name));
  }

  uint64_t& busy_ns_of(size_t thread) {
    if (last_busy_ == nullptr || last_busy_->first != thread) [[unlikely]] {
      last_busy_ = &*busy_ns_.try_emplace(thread).first;
    }
    return last_busy_->second;
  }

  Entry& entry_for(const trace::Label& label) {
    if (label.memo == nullptr) [[unlikely]] {
      learn(label);
    }
    return *static_cast<Entry*>(label.memo);
  }

  [[gnu::noinline]] void learn(const trace::Label& label) {
    const Kind kind{label.operation->domain, std::string(label.scope()), is_wait(*label.operation),
                    role_of(*label.operation) == Role::kMember};
    label.memo = &find_entry(*profile_.kinds.insert(kind).first, label.name);
  }

  Entry& find_entry(const Kind& kind, std::string name) {
    std::deque<Entry>& entries = profile_.entries;
    const auto matches = [&](size_t at) {
      return entries[at].kind == &kind && entries[at].name == name;
    };
    if (!index_.contains(hash_of(kind, name), matches)) {
      Stem stem = stem_of(name);
      if (!stem.is_site && stem.text != name &&
          ++names_of_stem_[hash_of(kind, stem.text)] > kMostNamesOfStem) {
        name = std::move(stem.text);
      }
    }
    const size_t at = index_.find_or_add(hash_of(kind, name), entries.size(), matches);
    return at < entries.size() ? entries[at] : entries.emplace_back(Entry{&kind, std::move(name)});
  }

  uint64_t from_ns_;
  Profile profile_;
  HashIndex index_;                                     // of the profile's entries
  std::unordered_map<uint64_t, size_t> names_of_stem_;  // by the hash of kind and stem
  std::map<size_t, uint64_t> busy_ns_;                  // by thread
  std::pair<const size_t, uint64_t>* last_busy_ = nullptr;
  std::vector<Piece> resumed_;
  std::vector<Piece> suspended_;
  std::map<std::tuple<size_t, const Entry*, uint64_t>, uint64_t>
      open_self_ns_;  // by thread, entry and start
};

}  // namespace

Profile profile_of(trace::Trace& trace, const trace::Progress& progress) {
  Profiler whole(0);
  const trace::Pass pass = trace::make_pass<Profiler>(
      [](const trace::Share& share) { return Profiler(share.window.from_ns); },
      [&whole](Profiler& part) { whole.merge(part); }, [] {});
  trace::run_passes(trace, {pass}, progress);

  Profile profile = std::move(whole).finish(trace.period().length());
  profile.dropped = trace.total(Severity::kDropped);
  profile.is_complete = trace.is_complete();
  profile.run = trace.run;
  return profile;
}

}  // namespace furrow::analysis::diff
