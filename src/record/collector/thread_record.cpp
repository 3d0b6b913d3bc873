#include "record/collector/thread_record.h"

namespace furrow::collector {

void ThreadRecord::begin(Name& name, Ticks time, Words args) {
  note_begin(name, args);
  track_.begin(name, time, args);
}

void ThreadRecord::note_begin(const Name& name, Words args) {
  StackState& stack = state_of(name.stack());
  ++stack.depth;
  if (name.role() == Role::kTeam) teams_.began(args[0]);
  if (is_any_of(name.role(), Role::kTeam, Role::kMember))
    stack.watches.push_back({stack.depth, name.role(), args[0]});
}

void ThreadRecord::end(Stack which, Ticks time, uint64_t result) {
  StackState& stack = state_of(which);
  if (!stack.watches.empty() && stack.watches.back().depth == stack.depth) {
    Watch& watch = stack.watches.back();
    if (watch.role == Role::kOther) {
      if (--watch.team_or_count == 0) stack.watches.pop_back();
      return;
    }
    if (watch.role == Role::kTeam) teams_.ended(watch.team_or_count, time);
    stack.watches.pop_back();
  }
  if (stack.depth == 0) return;  // a child ends a range that its parent began
  --stack.depth;
  if (result != 0) track_.set_result(which, time, result);
  track_.end(which, time);
}

void ThreadRecord::skip_ends(Stack which, uint64_t count) {
  StackState& stack = state_of(which);
  if (count == 0) return;
  if (stack.watches.empty() || stack.watches.back().depth != stack.depth ||
      stack.watches.back().role != Role::kOther) {
    stack.watches.push_back({stack.depth, Role::kOther, 0});
  }
  stack.watches.back().team_or_count += count;
}

void ThreadRecord::end_finished_teamwork() {
  for (size_t index = 0; index < stacks_.size(); ++index) {
    StackState& stack = stacks_[index];
    for (const Watch& watch : stack.watches) {
      const auto time = teams_.end_of(watch.team_or_count);
      if (watch.role != Role::kMember || !time) continue;
      for (; stack.depth >= watch.depth; --stack.depth) {
        track_.end(static_cast<Stack>(index), *time);
      }
      break;
    }
    stack = {};
  }
}

void ThreadRecord::set_name(ring::NameSource source, std::string name) {
  if (source < name_source_) return;
  name_source_ = source;
  track_.set_name(std::move(name));
}

}  // namespace furrow::collector
