#include "analysis/diff/profile.h"

#include <bit>
#include <map>
#include <memory>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "analysis/arithmetic.h"
#include "analysis/diff/sampled_run.h"
#include "analysis/hash_index.h"
#include "analysis/reading.h"
#include "trace/read/pass.h"

namespace furrow::analysis::diff {
namespace {

// Of the threads that run a loop for a similar time, the slowest gives its periods.
void add_loop(std::map<Loop::Key, Loop>& loops, const Loop::Key& key, Loop loop) {
  loop.calls = loop.periods.calls();
  if (loop.calls < kFewestSteps) return;
  const auto [found, is_new] = loops.try_emplace(key, loop);
  if (is_new) return;
  Loop& known = found->second;
  loop.threads = ++known.threads;
  loop.calls = known.calls += loop.calls;
  const double length = loop.periods.sum_ns() / std::max(known.periods.sum_ns(), 1.0);
  if (length > 2 || (length > 0.5 && loop.periods.mean_ns() > known.periods.mean_ns())) {
    known = std::move(loop);
  }
}

class Profiler : public trace::NullConsumer {
 public:
  Profiler(const trace::Trace& trace, const trace::Share& share)
      : trace_(trace), from_ns_(share.window.from_ns), ends_process_(share.is_last) {}

  void begin(const trace::Thread& thread, trace::Range& range, const trace::Range* /*parent*/) {
    Slot& slot = memo_of(*range.label, [&]() -> Slot& { return slot_for(thread, *range.label); });
    range.memo = &slot;
    ++slot.depth;
    ++slot.stem->depth;
  }

  void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
           size_t /*depth*/) {
    Slot& slot = *static_cast<Slot*>(range.memo);
    const uint64_t total_ns = --slot.depth == 0 ? ending.ns - range.start_ns : 0;
    if (--slot.stem->depth == 0) {
      add_period(slot, range.start_ns, ending.ns);
    } else {
      slot.entry->inside_stem_ns += total_ns;
    }
    if (slot.role == Role::kJobStart) keep_least(mpi_init_ns_, total_ns);
    if (slot.role == Role::kJobEnd) keep_least(mpi_finalize_ns_, total_ns);
    run_.unfinished += ending.unfinished ? 1 : 0;
    busy_ns_of(thread.index) += range.self_ns;
    if (range.start_ns < from_ns_) [[unlikely]] {
      resumed_.push_back({thread.index, slot.entry, range.start_ns, range.self_ns, total_ns});
    } else {
      slot.entry->calls.add(thread.index, range.start_ns, range.self_ns, total_ns);
    }
  }

  void suspend(const trace::Thread& thread, const trace::Range& range) {
    busy_ns_of(thread.index) += range.self_ns;
    suspended_.push_back(
        {thread.index, static_cast<Slot*>(range.memo)->entry, range.start_ns, range.self_ns, 0});
  }

  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
    const Slot& slot =
        memo_of(*event.label, [&]() -> Slot& { return slot_for(thread, *event.label); });
    const uint64_t ns = ending.ns - event.start_ns;
    run_.unfinished += ending.unfinished ? 1 : 0;
    busy_ns_of(thread.index) += ns;
    slot.entry->calls.add(thread.index, event.start_ns, ns, ns);
    add_period(slot, event.start_ns, ending.ns);
  }

  void merge(Profiler& later) {
    later.note_work();
    if (profile_.entries.empty()) {  // spares a second copy of every name
      std::swap(profile_.kinds, later.profile_.kinds);
      std::swap(profile_.entries, later.profile_.entries);
      std::swap(index_, later.index_);
      std::swap(names_of_stem_, later.names_of_stem_);
    }
    const auto ours = [this](const Entry& theirs) {
      return &find_entry(*profile_.kinds.insert(*theirs.kind).first, theirs.name, theirs.place);
    };
    for (const Entry& theirs : later.profile_.entries) {
      Entry* entry = ours(theirs);
      entry->calls.merge(theirs.calls);
      entry->inside_stem_ns += theirs.inside_stem_ns;
      entry->role = theirs.role;
      entry->is_beside_work |= theirs.is_beside_work;
    }
    for (const Piece& piece : later.resumed_) {
      Entry* entry = ours(*piece.entry);
      const auto earlier = open_self_ns_.extract({piece.thread, entry, piece.start_ns});
      entry->calls.add(piece.thread, piece.start_ns,
                       piece.self_ns + (earlier ? earlier.mapped() : 0), piece.total_ns);
    }
    for (const Piece& piece : later.suspended_) {
      open_self_ns_[{piece.thread, ours(*piece.entry), piece.start_ns}] += piece.self_ns;
    }
    run_.unfinished += later.run_.unfinished;
    for (const auto& [thread, ns] : later.busy_ns_) busy_ns_[thread] += ns;
    if (later.mpi_init_ns_) keep_least(mpi_init_ns_, *later.mpi_init_ns_);
    if (later.mpi_finalize_ns_) keep_least(mpi_finalize_ns_, *later.mpi_finalize_ns_);
    merge_loops(later);
  }

  Profile finish() && {
    // A range that begins under its name in one share can end under its stem in the next.
    std::erase_if(profile_.entries, [](const Entry& entry) { return entry.calls.count() == 0; });
    // A thread that runs no operator, such as a progress bar's, waits for as long as the run takes.
    if (std::ranges::count(profile_.entries, Role::kOperator, &Entry::role) != 0) {
      std::erase_if(profile_.entries, [](const Entry& entry) { return !entry.is_beside_work; });
    }
    for (Entry& entry : profile_.entries) {
      entry.calls.settle();
      profile_.self_ns += entry.calls.self().ns;
    }
    run_.duration_ns = trace_.period().length();
    run_.outside_ns = run_.duration_ns - std::min(least_busy_ns(), run_.duration_ns);
    run_.threads = busy_ns_.size();
    // The last rank to arrive waits for no other. With some left out, that one may be missing.
    if (trace_.left_out.empty() && !trace_.filter.chooses_threads()) {
      run_.mpi_startup_ns = mpi_init_ns_.value_or(0) + mpi_finalize_ns_.value_or(0);
    }
    profile_.runs.push_back(std::move(run_));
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

  // All names with one stem, on one thread.
  struct StemState {
    Loop loop;
    size_t depth = 0;
  };

  // One name on one thread.
  struct Slot {
    Entry* entry = nullptr;
    StemState* stem = nullptr;
    Role role{};
    size_t depth = 0;
  };

  static void keep_least(std::optional<uint64_t>& least, uint64_t ns) {
    least = std::min(least.value_or(ns), ns);
  }

  static uint64_t hash_of(const Kind& kind, const std::string& name) {
    return HashIndex::combine(std::bit_cast<uintptr_t>(&kind), std::hash<std::string>()(name));
  }

  void note_work() {
    std::set<size_t> working;
    for (const auto& [key, slot] : slots_) {
      if (slot.role != Role::kFunction) working.insert(key.first);
    }
    for (const auto& [key, slot] : slots_)
      slot.entry->is_beside_work |= working.contains(key.first);
  }

  uint64_t& busy_ns_of(size_t thread) {
    if (last_busy_ == nullptr || last_busy_->first != thread) [[unlikely]] {
      last_busy_ = &*busy_ns_.try_emplace(thread).first;
    }
    return last_busy_->second;
  }

  [[nodiscard]] uint64_t least_busy_ns() const {
    std::map<uint32_t, uint64_t> by_rank;
    for (const auto& [index, ns] : busy_ns_) {
      const trace::Thread& thread = trace_.threads[index];
      uint64_t& busiest_ns = by_rank[thread.process->rank.number];
      busiest_ns = std::max(busiest_ns, ns);
    }
    if (by_rank.size() > 1) by_rank.erase(Rank::kNone);
    std::optional<uint64_t> least;
    for (const auto& [rank, ns] : by_rank) keep_least(least, ns);
    return least.value_or(0);
  }

  void add_period(const Slot& slot, uint64_t start_ns, uint64_t end_ns) const {
    const uint64_t cut_ns = trace_.filter.window.from_ns;
    const bool has_lost_its_start = cut_ns != 0 && start_ns <= cut_ns;
    // How often a program polls says nothing of its progress.
    if (has_lost_its_start || slot.role == Role::kPoll || slot.role == Role::kOverhead) return;
    slot.stem->loop.periods.add(start_ns, end_ns);
  }

  void merge_loops(Profiler& later) {
    stems_.merge(later.stems_);
    for (const auto& [key, stem] : later.stems_) stems_[key].loop.periods.merge(stem.loop.periods);
    if (!later.ends_process_) return;
    for (auto& [key, stem] : stems_) add_loop(run_.loops, key.second, std::move(stem.loop));
    stems_.clear();
  }

  [[gnu::noinline]] Slot& slot_for(const trace::Thread& thread, const trace::Label& label) {
    const Kind kind{label.operation->domain, std::string(label.scope()), is_wait(label.role()),
                    label.role() == Role::kAnnotation};
    Entry& entry = find_entry(*profile_.kinds.insert(kind).first, label.name, label.place);
    Slot& slot = slots_[{thread.index, &entry}];
    if (slot.entry != nullptr) return slot;

    entry.role = label.role();
    const std::string stem = entry.stem().text;
    const auto [state, is_new] = stems_.try_emplace({thread.index, {kind, stem}});
    state->second.loop.name = is_new ? entry.name : stem;
    state->second.loop.thread = thread.index;
    return slot = {&entry, &state->second, label.role()};
  }

  Entry& find_entry(const Kind& kind, std::string name,
                    const std::shared_ptr<const trace::Place>& place) {
    std::deque<Entry>& entries = profile_.entries;
    const auto matches = [&](size_t at) {
      return entries[at].kind == &kind && entries[at].name == name;
    };
    if (!index_.contains(hash_of(kind, name), matches)) {
      Stem stem = stem_of(name, place.get());
      if (!stem.is_site && stem.text != name &&
          ++names_of_stem_[hash_of(kind, stem.text)] > kMostNamesOfStem) {
        name = std::move(stem.text);
      }
    }
    const size_t at = index_.find_or_add(hash_of(kind, name), entries.size(), matches);
    return at < entries.size() ? entries[at]
                               : entries.emplace_back(Entry{&kind, std::move(name), place});
  }

  const trace::Trace& trace_;
  uint64_t from_ns_;
  bool ends_process_;
  Profile profile_;
  Run run_;
  HashIndex index_;                                     // of the profile's entries
  std::unordered_map<uint64_t, size_t> names_of_stem_;  // by the hash of kind and stem
  // These three are by thread.
  std::map<std::pair<size_t, const Entry*>, Slot> slots_;
  std::map<std::pair<size_t, Loop::Key>, StemState> stems_;
  std::map<size_t, uint64_t> busy_ns_;
  std::pair<const size_t, uint64_t>* last_busy_ = nullptr;
  std::optional<uint64_t> mpi_init_ns_;
  std::optional<uint64_t> mpi_finalize_ns_;
  std::vector<Piece> resumed_;
  std::vector<Piece> suspended_;
  std::map<std::tuple<size_t, const Entry*, uint64_t>, uint64_t>
      open_self_ns_;  // by thread, entry and start
};

}  // namespace

Figures per_run(const Profile& profile, const Entry* entry) {
  if (entry == nullptr) return {};
  const auto mean = [runs = profile.runs.size()](uint64_t sum) { return (sum + runs / 2) / runs; };
  return {mean(entry->calls.count()), mean(entry->calls.total().ns), mean(entry->calls.self().ns)};
}

Profile profile_of(trace::Trace& trace, const trace::Progress& progress) {
  Profiler whole(trace, {});
  DeviceTimeReader devices(trace);
  std::vector<trace::Pass> passes = devices.passes();
  passes.push_back(trace::make_pass<Profiler>(
      [&trace](const trace::Share& share) { return Profiler(trace, share); },
      [&whole](Profiler& part) { whole.merge(part); }, [] {}));
  trace::run_passes(trace, passes, progress);

  Profile profile = std::move(whole).finish();
  Run& run = profile.runs[0];
  devices.finish(run);
  describe_run(trace, run);
  run.samples = sampled_run_of(trace);
  return profile;
}

}  // namespace furrow::analysis::diff
