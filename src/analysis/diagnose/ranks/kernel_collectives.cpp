#include "analysis/diagnose/ranks/kernel_collectives.h"

#include <algorithm>

namespace furrow::analysis {

bool KernelCollectives::wants(const trace::Thread& thread) {
  const trace::Process& process = *thread.process;
  return process.rank.is_known() && std::ranges::any_of(process.threads, &trace::Thread::is_device);
}

KernelCollectives::KernelCollectives(Plan& plan, const trace::Share& share, size_t bins)
    : plan_(plan), process_(*share.process), endpoints_(bins) {
  const JobIndex& index = plan.job_index;
  has_peers_ = index.main_thread_of(process_) != nullptr &&
               index.jobs()[index.job_of(process_)].main_threads.size() > 1;
}

void KernelCollectives::mark(const trace::Thread& thread, const trace::Event& event) {
  using enum Detail;
  const trace::Label& label = *event.label;
  if (label.role() != Role::kJoin || !has_peers_) return;
  // In the others, a rank that comes early may leave early. MPI's marks have no size.
  const Detail kind = label.detail();
  const uint64_t size = event.arg("size", 1);
  const bool needs_all = kind == kAllReduce || kind == kAllGather || kind == kReduceScatter ||
                         kind == kAllToAll || kind == kBarrier;
  latest_joins_[thread.index] = joins_.size();
  joins_.push_back(
      {event.arg("communicator"), event.arg("sequence"), size, needs_all && size != 1});
}

// A library may first launch a few others, as to check or pack its input.
void KernelCollectives::note_launch(const trace::Thread& thread, uint64_t correlation) {
  constexpr size_t kMostLaunches = 8;
  const auto latest = latest_joins_.find(thread.index);
  if (latest != latest_joins_.end() && correlation != 0 &&
      ++joins_[latest->second].launches <= kMostLaunches) {
    launched_[correlation] = latest->second;
  }
}

void KernelCollectives::end(const trace::Thread& /*thread*/, const trace::Range& range,
                            trace::Ending ending, size_t /*depth*/) {
  const trace::Label& label = *range.label;
  if (label.role() != Role::kKernel || label.detail() != Detail::kCommunication ||
      ending.unfinished) {
    return;
  }
  const RangeName& name = memo_of(label, [&]() -> const RangeName& { return plan_.names[label]; });
  kernels_.push_back({range.start_ns, ending.ns, range.correlation(), &name});
}

JobAccount& KernelCollectives::close() {
  std::ranges::sort(kernels_, {},
                    [](const Kernel& of) { return std::pair(of.start_ns, of.end_ns); });
  std::map<const RangeName*, uint64_t> ended_ns;
  for (const Kernel& kernel : kernels_) {
    const auto launch = launched_.find(kernel.correlation);
    if (launch == launched_.end() || !std::exchange(joins_[launch->second].is_open, false))
      continue;
    const Join& join = joins_[launch->second];
    const NamePair site{kernel.name, nullptr};
    const uint64_t id = site_id_of(site);
    account_.sites[id] = site;
    const uint64_t who = plan_.job_index.main_thread_of(process_)->index << Endpoint::kThreadShift |
                         Endpoint::kMayWait | Endpoint::kOfGroup | Endpoint::kOnDevice |
                         static_cast<uint64_t>(Endpoint::Type::kCollective);
    uint64_t& last_ns = ended_ns.try_emplace(kernel.name, kernel.start_ns).first->second;
    const Endpoint endpoint{
        mix(mix(Endpoint::kOnDevice, plan_.job_index.job_of(process_)), join.communicator),
        join.sequence,
        who,
        id,
        kernel.start_ns,
        kernel.end_ns - kernel.start_ns,
        saturating_sub(kernel.start_ns, std::exchange(last_ns, kernel.end_ns)),
        join.size};
    endpoints_.add(mix(endpoint.channel, endpoint.sequence), std::bit_cast<Record>(endpoint));
    RankAccount& rank = account_.ranks[process_.index];
    rank.communicates = rank.waits_on_device = true;
  }
  return account_;
}

}  // namespace furrow::analysis
