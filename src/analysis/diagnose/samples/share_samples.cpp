#include "analysis/diagnose/samples/share_samples.h"

#include "analysis/arithmetic.h"

namespace furrow::analysis {
namespace {

constexpr uint64_t kInstantNs = 2'000'000;

}  // namespace

void Instants::add(const trace::Sample& sample, const Profile::Key& key, const RangeName* worker,
                   uint64_t thinning) {
  // Samples need not tile, but the instants must be in order.
  const auto append = [&](uint64_t at_ns, uint64_t ns) {
    instants_.push_back(
        {std::max(at_ns, instants_.empty() ? 0 : instants_.back().at_ns), ns, key, worker});
  };
  if (is_on_cpu(sample.state)) {
    if (seen_++ % thinning == 0)
      append(saturating_sub(sample.time_ns, 1), sample.weight_ns * thinning);
    return;
  }
  // Only what earlier samples leave is divided, which bounds the number of instants.
  const uint64_t step_ns = kInstantNs * thinning;
  const uint64_t free_ns =
      std::min(sample.weight_ns,
               saturating_sub(sample.time_ns, instants_.empty() ? 0 : instants_.back().at_ns));
  uint64_t from_ns = sample.start_ns();
  for (uint64_t left = std::max<uint64_t>((free_ns + step_ns - 1) / step_ns, 1); left != 0;
       --left) {
    const uint64_t ns = (sample.time_ns - from_ns) / left;
    append(from_ns + ns / 2, ns);
    from_ns += ns;
  }
}

void Instants::pass(uint64_t ns) {
  for (; next_ < instants_.size() && instants_[next_].at_ns < ns; ++next_)
    passed_ns_ = instants_[next_].at_ns + 1;
  next_ns_ = next_ < instants_.size() ? instants_[next_].at_ns : trace::Window::kForever;
}

std::span<Instants::Instant> Instants::in(trace::Window window) {
  const auto first = std::ranges::lower_bound(instants_, window.from_ns, {}, &Instant::at_ns);
  return {first,
          std::ranges::lower_bound(first, instants_.end(), window.to_ns, {}, &Instant::at_ns)};
}

Profile Instants::profile_of(trace::Window window) {
  Profile profile;
  for (const Instant& instant : in(window)) profile.add(instant.key, instant.ns);
  return profile;
}

Instants& ShareSamples::of(uint32_t tid) {
  if (!threads_) {
    threads_.emplace();
    if (share_.process != nullptr && share_.process->twin != nullptr) read(*share_.process->twin);
  }
  return (*threads_)[tid];
}

void ShareSamples::read(const trace::Process& sampled) {
  // A share is bounded in events, but may last for hours.
  constexpr double kMostInstants = 1 << 20;
  const trace::Window window = share_.window;
  const uint64_t shortest_ns = std::clamp<uint64_t>(sampled.sampling.period_ns, 10'000, kInstantNs);
  const uint64_t each =
      (window.clamp(sampled.end_ns) - window.clamp(sampled.start_ns)) / shortest_ns;
  const uint64_t thinning =
      1 + static_cast<uint64_t>(real(each) * real(share_.threads.size()) / kMostInstants);

  const std::shared_ptr<Sites> sites = sites_.of(sampled);
  read_samples(trace_, sampled, trace::during(window), [&](const trace::Sample& sample) {
    if (sample.thread->twin == nullptr) return;
    const Profile::Key key = sites->key_of(sample);
    const RangeName* worker = is_on_cpu(sample.state) ? sites->of(sample.stack).worker : key.second;
    (*threads_)[sample.thread->tid].add(sample, key, worker, thinning);
  });
}

}  // namespace furrow::analysis
