#include "collector/thread_record.h"

namespace furrow::collector {

void ThreadRecord::begin(Name& name, Ticks time, Words args) {
  note_begin(name, args);
  writer_.begin(name, time, args);
}

void ThreadRecord::note_begin(const Name& name, Words args) {
  StackState& stack = state_of(name.stack());
  ++stack.depth;
  if (name.role() == TeamRole::kTeam) teams_.began(args[0]);
  if (name.role() != TeamRole::kNone) stack.watches.push_back({stack.depth, name.role(), args[0]});
}

void ThreadRecord::end(Stack which, Ticks time, uint64_t result) {
  StackState& stack = state_of(which);
  if (!stack.watches.empty() && stack.watches.back().depth == stack.depth) {
    Watch& watch = stack.watches.back();
    if (watch.role == TeamRole::kNone) {
      if (--watch.team_or_count == 0) stack.watches.pop_back();
      return;
    }
    if (watch.role == TeamRole::kTeam) teams_.ended(watch.team_or_count, time);
    stack.watches.pop_back();
  }
  if (stack.depth == 0) return;  // a child ends a range that its parent began
  --stack.depth;
  if (result != 0) writer_.set_result(which, time, result);
  writer_.end(which, time);
}

void ThreadRecord::skip_ends(Stack which, uint64_t count) {
  StackState& stack = state_of(which);
  if (count == 0) return;
  if (stack.watches.empty() || stack.watches.back().depth != stack.depth ||
      stack.watches.back().role != TeamRole::kNone) {
    stack.watches.push_back({stack.depth, TeamRole::kNone, 0});
  }
  stack.watches.back().team_or_count += count;
}

void ThreadRecord::end_finished_teamwork() {
  for (size_t index = 0; index < stacks_.size(); ++index) {
    StackState& stack = stacks_[index];
    for (const Watch& watch : stack.watches) {
      const auto time = teams_.end_of(watch.team_or_count);
      if (watch.role != TeamRole::kMember || !time) continue;
      for (; stack.depth >= watch.depth; --stack.depth) {
        writer_.end(static_cast<Stack>(index), *time);
      }
      break;
    }
    stack = {};
  }
}

void ThreadRecord::set_name(ring::NameSource source, std::string name) {
  if (source < name_source_) return;
  name_source_ = source;
  name_written_ = name_written_ && name == name_;
  name_ = std::move(name);
}

void ThreadRecord::flush() {
  if (has_device_records_ && !writer_.has_events()) return;
  if (!name_written_) stream_.thread(writer_.origin(), name_);
  name_written_ = true;
  writer_.flush_and_shrink();
}

}  // namespace furrow::collector
