#include "import/otf2/samples.h"

#include <ranges>

namespace furrow::import::otf2 {

// A timer's sample stands for its period. One that counts cycles or the like stands for the time
// since the sample before it.
void Samples::take(const Record& event, Time since) {
  const uint64_t* period_ns = at_.definitions.sampling_periods_ns.get(event[2]);
  if (period_ns == nullptr || !at_.definitions.contexts.contains(event[0]))
    return at_.count_undefined();
  const Time from = std::min(std::exchange(latest_, at_.time).value_or(since), at_.time);
  const uint64_t elapsed_ns = static_cast<uint64_t>(at_.time) - static_cast<uint64_t>(from);
  if (*period_ns != 0) at_.track.process->sampling.period_ns = *period_ns;
  const bool is_waiting = !at_.open.empty() && is_wait(at_.open.back().role);
  at_.recording.sample(at_.thread(), at_.time,
                       *period_ns == 0 ? elapsed_ns : std::min(*period_ns, elapsed_ns),
                       is_waiting ? trace::ThreadState::kSpinning : trace::ThreadState::kRunning,
                       stack_of(event[0]));
}

trace::Place Samples::place_of(const CallingContext& context) const {
  const Region* region = at_.definitions.regions.get(context.region);
  if (region == nullptr) return trace::Place::cut();
  trace::Place place = regions_.place_of(*region);
  const SourceLine* source = at_.definitions.source_lines.get(context.source);
  if (source != nullptr && source->line != 0) {
    place.file = file_name_in(at_.definitions.text(source->file));
    place.line = static_cast<uint32_t>(source->line);
  }
  return place;
}

// Callers that are undefined, too many or in a circle are cut.
trace::CallStackId Samples::stack_of(uint64_t context) {
  constexpr size_t kMostNewFrames = 1024;
  const Table<CallingContext>& contexts = at_.definitions.contexts;
  trace::Builder& builder = at_.recording.builder();
  std::vector<uint64_t> outwards;
  for (; !stacks_.contains(context) && contexts.contains(context) &&
         outwards.size() < kMostNewFrames && std::ranges::find(outwards, context) == outwards.end();
       context = contexts.at(context).parent)
    outwards.push_back(context);

  trace::CallStackId stack{};
  if (const trace::CallStackId* known = stacks_.get(context)) {
    stack = *known;
  } else if (context != OTF2_UNDEFINED_CALLING_CONTEXT) {
    stack = builder.stack(stack, builder.frame(trace::Place::cut()));
  }
  for (const uint64_t each : outwards | std::views::reverse)
    stack = stacks_[each] = builder.stack(stack, builder.frame(place_of(contexts.at(each))));
  return stack;
}

}  // namespace furrow::import::otf2
