#include "collector/thread_record.h"

namespace furrow::collector {

void ThreadRecord::Stack::watch(TeamRole role, uint64_t value) {
  watches.push_back({depth, role, value});
  watched_depth = depth;
}

void ThreadRecord::Stack::unwatch() {
  watches.pop_back();
  watched_depth = watches.empty() ? 0 : watches.back().depth;
}

void ThreadRecord::note_role(Stack& stack, const Name& name, uint64_t team) {
  const TeamRole role = spec_of(name.operation()).role;
  if (role == TeamRole::kTeam) teams_.began(team);
  if (role != TeamRole::kNone) stack.watch(role, team);
}

void ThreadRecord::skip_ends(Domain domain, uint64_t count) {
  if (count != 0) stacks_[index_of(domain)].watch(TeamRole::kNone, count);
}

// Returns whether the end belongs to a recorded range.
bool ThreadRecord::end_watched(Stack& stack, Ticks time) {
  if (stack.watches.empty()) return false;  // a child ends a range that its parent began
  Watch& watch = stack.watches.back();
  if (watch.role == TeamRole::kNone) {
    if (--watch.team_or_count == 0) stack.unwatch();
    return false;
  }
  if (watch.role == TeamRole::kTeam) teams_.ended(watch.team_or_count, time);
  stack.unwatch();
  return true;
}

void ThreadRecord::end_finished_teamwork() {
  for (size_t index = 0; index < stacks_.size(); ++index) {
    Stack& stack = stacks_[index];
    for (const Watch& watch : stack.watches) {
      const auto time = teams_.end_of(watch.team_or_count);
      if (watch.role != TeamRole::kMember || !time) continue;
      for (; stack.depth >= watch.depth; --stack.depth) {
        writer_.end(static_cast<Domain>(index), *time);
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
  if (!name_written_) stream_.thread(writer_.origin(), name_);
  name_written_ = true;
  writer_.flush_and_shrink();
}

}  // namespace furrow::collector
