#include "analysis/diagnose/account/device_analyzer.h"

#include <algorithm>

namespace furrow::analysis {
namespace {

// A copy to the host of no more than this fetches a value, and not data to work on.
constexpr uint64_t kMostValueBytes = 256;

// Copy engines are no stream of their own.
bool are_different_streams(const trace::Thread* one, const trace::Thread& other) {
  return one != nullptr && one->track.queue != other.track.queue && one->track.queue != 0 &&
         other.track.queue != 0;
}

}  // namespace

bool DeviceAnalyzer::wants(const trace::Thread& thread) {
  if (thread.is_device()) return is_device_queue(thread);
  return std::ranges::any_of(thread.process->threads,
                             [](const trace::Thread* each) { return is_device_queue(*each); });
}

DeviceAnalyzer::DeviceAnalyzer(Plan& plan, const trace::Share& share)
    : plan_(plan),
      share_(share),
      window_(share.window),
      samples_(plan.trace, plan.sites, share),
      host_(plan.names) {
  for (const trace::Thread* thread : share.threads) {
    if (!is_device_queue(*thread) || thread->chunks.empty()) continue;
    Device& device = devices_[thread->track.device];
    device.account = &accounts_.devices[{share.process->index, thread->track.device}];
    device.life = {std::min(device.life.from_ns, thread->chunks.front().first_ns),
                   std::max(device.life.to_ns, thread->chunks.back().last_ns)};
    device.now_ns = window_.clamp(device.life.from_ns);
    device.account->track = thread;
  }
}

void DeviceAnalyzer::next_chunk(const trace::Thread& thread) {
  current_ = is_device_queue(thread) ? &devices_.at(thread.track.device) : nullptr;
  if (current_ == nullptr) host_.next_chunk(thread);
}

DeviceAnalyzer::WorkSlot& DeviceAnalyzer::find_slot(const trace::Label& label) {
  RangeNames& names = plan_.names;
  DeviceAccount& account = *current_->account;
  const auto named_by = [&](std::string_view tag, Role role, size_t count) -> const RangeName* {
    const std::string_view text = count < RangeNames::kMost ? label.tag(tag) : "";
    return text.empty() ? nullptr : &names[{std::string(text), "", role}];
  };
  const size_t count = account.work.size();
  const NamePair key{
      count < 2 * RangeNames::kMost ? &names[label] : &names.overflow(label, "(other work)"),
      named_by(kRangeTag, Role::kAnnotation, count)};
  const RangeName* its_operator =
      named_by(kOperatorTag, Role::kOperator, account.by_operator.size());
  const bool is_kernel = label.role() == Role::kKernel;
  const bool awaits = !label.tag(kAwaitsTag).empty();
  const Use use = !is_kernel                                 ? Use::kCopy
                  : label.detail() == Detail::kCommunication ? Use::kCommunication
                                                             : Use::kComputing;
  account.work[key].stays_on_device =
      label.detail() == Detail::kFill || label.detail() == Detail::kDeviceToDevice;
  return current_->slots
      .try_emplace({key, its_operator, label.detail(), awaits},
                   WorkSlot{key, its_operator, &account.work[key],
                            is_kernel ? &account.by_kind[label.detail()] : nullptr,
                            is_kernel ? &account.by_operator[its_operator] : nullptr, use,
                            label.detail(), awaits, label.operation->position_of("thread")})
      .first->second;
}

void DeviceAnalyzer::add_edge(const trace::Thread& thread, const trace::Range& range, uint64_t ns,
                              bool is_start) {
  const trace::Label& label = *range.label;
  const auto* work = static_cast<const WorkSlot*>(range.memo);
  const auto tid =
      static_cast<uint32_t>(work->thread_at < label.arg_count ? range.args[work->thread_at] : 0);
  if (tid == 0) work->account->lacks_launches = true;
  const bool is_to_host = work->detail == Detail::kDeviceToHost;
  current_->edges.push_back(
      {ns,
       {range.correlation(), tid, is_to_host || work->detail == Detail::kHostToDevice},
       work,
       &thread,
       is_start,
       is_to_host && label.has_value && range.args[0] <= kMostValueBytes});
}

void DeviceAnalyzer::begin_work(const trace::Thread& thread, trace::Range& range) {
  range.memo = &memo_of(*range.label, [&]() -> WorkSlot& { return find_slot(*range.label); });
  add_edge(thread, range, range.start_ns, true);
}

void DeviceAnalyzer::end_work(const trace::Thread& thread, const trace::Range& range, uint64_t ns) {
  const auto* work = static_cast<const WorkSlot*>(range.memo);
  const KernelSum one{1, ns - range.start_ns};
  ++work->account->count;
  work->account->total_ns += one.total_ns;
  if (range.label->has_value) work->account->bytes += range.args[0];
  if (work->use != Use::kCopy) {
    work->of_kind->merge(one);
    work->of_operator->merge(one);
  }
  add_edge(thread, range, ns, false);
}

// Idle time is added by the whole gap.
void DeviceAnalyzer::pass_time(Device& device, uint64_t ns) {
  ns = std::max(window_.clamp(ns), device.now_ns);
  const uint64_t from_ns = std::exchange(device.now_ns, ns);
  DeviceAccount& account = *device.account;
  if (ns == from_ns) return;
  if (device.computing != 0) {
    account.computing_ns += ns - from_ns;
  } else if (!device.communicating.empty()) {
    const Edge& kernel = device.communicating.back();
    account.exposed_ns += ns - from_ns;
    kernel.work->account->exposed.add(ns - from_ns, {kernel.track, from_ns, ns});
  } else if (!device.copying.empty()) {
    const Edge& copy = device.copying.back();
    account.copy_ns += ns - from_ns;
    copy.work->account->alone.add(ns - from_ns, {copy.track, from_ns, ns});
  }
}

void DeviceAnalyzer::pass_edge(Device& device, const Edge& edge) {
  pass_time(device, edge.ns);
  if (edge.is_start && device.is_idle() && edge.ns >= window_.from_ns) {
    if (device.last.track != nullptr) {
      add_gap(device, device.last, edge, true);
    } else {
      device.first = edge;
    }
  }
  if (!edge.is_start)
    device.last = {device.now_ns, edge.handover, edge.track, edge.work->key, edge.reads_value};
  if (edge.work->use == Use::kComputing) {
    device.computing += edge.is_start ? 1 : ~uint64_t{0};
    return;
  }
  std::vector<Edge>& running = edge.work->use == Use::kCopy ? device.copying : device.communicating;
  if (edge.is_start) return running.push_back(edge);
  const auto start = std::ranges::find_if(running, [&](const Edge& each) {
    return each.track == edge.track && each.work == edge.work;
  });
  if (start != running.end()) running.erase(start);
}

void DeviceAnalyzer::add_gap(Device& device, const LastWork& last, const Edge& next,
                             bool is_logged) {
  const Gap gap{{last.end_ns, window_.clamp(next.ns)}, last.handover, next.handover};
  if (gap.time.to_ns <= gap.time.from_ns || !plan_.counts_gaps) return;
  const GapCause cause = is_logged ? host_.cause_of(gap)
                                   : look_up_cause(plan_.trace, *share_.process, plan_.names, gap);
  const uint64_t ns = gap.time.length();
  const uint64_t synchronizing_ns = cause.synchronizing_ns();
  DeviceAccount& account = *device.account;
  account.idle.synchronizing_ns += synchronizing_ns;
  // Queued work that starts just as another stream runs dry has waited for that.
  const bool follows_stream = ns < WorkAccount::kShortGapNs && next.handover.tid != 0 &&
                              are_different_streams(last.track, *next.track);
  const bool awaits_stream = !cause.has_launch && (next.work->awaits_stream || follows_stream);
  (awaits_stream ? account.idle.other_stream_ns : account.idle.rest_ns) += ns - cause.late_ns;

  // Where a program calls the runtime itself, it knows that it waits, and the finding is about what
  // it does next. Inside a framework, or to read a value, the wait is the surprise.
  const WaitSite& site = cause.site;
  RestOfGap rest{
      {next.track, gap.time.from_ns, gap.time.to_ns}, next.work, next.handover.tid, cause.late_ns};
  if (cause.has_drained) device.lead = LostLead{};
  if (synchronizing_ns != 0 && (site.in_operator != nullptr || site.in_function != nullptr ||
                                next.work->its_operator != nullptr || last.reads_value)) {
    rest.time.start_ns += synchronizing_ns;
    rest.late_ns -= synchronizing_ns;
    Synchronization& waits = account.synchronizations[site];
    waits.idle.add(synchronizing_ns, {next.track, gap.time.from_ns, rest.time.start_ns});
    ++waits.count;
    waits.blocked_ns += cause.blocked_ns;
    waits.in_waits.merge(samples_.of(cause.waiter).profile_of(cause.wait));
    if (cause.has_drained) device.lead = LostLead{site, cause.blocked_ns - synchronizing_ns};
  } else {
    rest.own_wait = site.call;
    rest.after_own_wait_ns = synchronizing_ns;
  }
  add_rest(device, rest);
}

// A host that has waited starts again with an empty queue. Had it kept its lead, it would have been
// in time for later work too, until that lead was used up.
void DeviceAnalyzer::add_rest(Device& device, RestOfGap gap) {
  DeviceAccount& account = *device.account;
  if (const uint64_t late_ns = gap.late_ns - gap.after_own_wait_ns; late_ns != 0) {
    if (!device.lead) return device.put_off.push_back(gap);
    const uint64_t ns = std::min(late_ns, device.lead->ns);
    account.idle.synchronizing_ns += ns;
    account.idle.host_late_ns += late_ns - ns;
    if (ns != 0) {
      account.synchronizations[device.lead->site].idle.add(
          ns, {gap.time.thread, gap.time.start_ns, gap.time.start_ns + ns});
      device.lead->ns -= ns;
      gap.time.start_ns += ns;
      gap.late_ns -= ns;
    }
  }
  const uint64_t rest_ns = gap.time.end_ns - gap.time.start_ns;
  if (rest_ns == 0) return;
  add_to_work(*gap.next->account, gap);
  if (rest_ns < WorkAccount::kShortGapNs && gap.next->its_operator != nullptr)
    account.short_gaps_before[gap.next->its_operator] += rest_ns;
}

void DeviceAnalyzer::add_to_work(WorkAccount& work, const RestOfGap& gap) {
  const trace::Window time{gap.time.start_ns, gap.time.end_ns};
  const bool is_long = time.length() >= WorkAccount::kShortGapNs;
  Gaps& gaps = is_long ? work.long_gaps : work.short_gaps;
  if (is_long && time.length() > gaps.loss.worst_ns) {
    work.launcher = gap.launcher;
    work.launched_by = gap.next == nullptr ? nullptr : gap.next->its_operator;
  }
  gaps.loss.add(time.length(), gap.time);
  gaps.late_ns += gap.late_ns;
  if (gap.launcher == 0) gaps.unknown_ns += time.length();
  if (gap.after_own_wait_ns != 0) gaps.after_waits[gap.own_wait] += gap.after_own_wait_ns;
  if (Instants& host = samples_.of(gap.launcher); is_long || host.has_any_in(time))
    gaps.host.merge(host.profile_of(time));
}

// Those that depend on the share before.
void DeviceAnalyzer::add_first_gaps(Device& device, Leftover& left) {
  const std::optional<LostLead> at_end = std::exchange(device.lead, left.lead);
  if (device.first) add_gap(device, left.last, *device.first, false);
  for (const RestOfGap& gap : std::exchange(device.put_off, {})) add_rest(device, gap);
  left.lead = at_end.value_or(device.lead.value_or(LostLead{}));
}

void DeviceAnalyzer::reach(uint64_t ns) {
  const auto is_earlier = [](const Edge& left, const Edge& right) {
    return std::tuple(left.ns, !left.is_start, left.track->index) <
           std::tuple(right.ns, !right.is_start, right.track->index);
  };
  ns = saturating_sub(ns, Gap::kSkewNs);
  uint64_t needed_from_ns = ns;
  for (auto& [number, device] : devices_) {
    std::vector<Edge>& edges = device.edges;
    const auto added = edges.begin() + static_cast<ptrdiff_t>(device.sorted);
    if (!std::is_sorted(added, edges.end(), is_earlier))
      std::stable_sort(added, edges.end(), is_earlier);
    if (added != edges.begin() && added != edges.end()) {
      merged_.clear();
      std::merge(edges.begin(), added, added, edges.end(), std::back_inserter(merged_), is_earlier);
      edges.swap(merged_);
    }

    auto edge = edges.begin();
    for (; edge != edges.end() && edge->ns < ns; ++edge) pass_edge(device, *edge);
    edges.erase(edges.begin(), edge);
    device.sorted = edges.size();
    if (device.is_idle() && device.last.track != nullptr && device.now_ns < device.life.to_ns)
      needed_from_ns = std::min(needed_from_ns, device.now_ns);
  }
  host_.forget_before(needed_from_ns);
}

Accounts& DeviceAnalyzer::close(Leftovers& leftovers) {
  reach(trace::Window::kForever);
  if (share_.is_first) leftovers.clear();
  for (auto& [number, device] : devices_) {
    DeviceAccount& account = *device.account;
    const uint64_t from_ns = window_.clamp(device.life.from_ns);
    const Leftover none{{plan_.trace.filter.window.clamp(device.life.from_ns)}};
    Leftover& left = leftovers.try_emplace(number, none).first->second;
    add_first_gaps(device, left);
    LastWork& last = left.last;
    if (device.last.track != nullptr) last = device.last;
    pass_time(device, device.is_idle() ? device.life.to_ns : window_.to_ns);
    account.life = {from_ns, device.now_ns};
    account.has_calls = host_.has_any();

    // The user's window may end in a gap. What follows that is not read.
    const uint64_t end_ns = plan_.trace.filter.window.clamp(device.life.to_ns);
    if (!share_.is_last || !device.is_idle() || !plan_.counts_gaps || end_ns <= last.end_ns)
      continue;
    account.idle.rest_ns += end_ns - last.end_ns;
    if (last.track != nullptr)
      add_to_work(account.work[last.key],
                  {{last.track, last.end_ns, end_ns}, nullptr, last.handover.tid});
  }
  return accounts_;
}

}  // namespace furrow::analysis
