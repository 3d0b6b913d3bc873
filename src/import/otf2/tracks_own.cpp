// The part of Tracks for the names that output/export/otf2/locations.cpp gives.
#include "base/text.h"
#include "import/otf2/tracks.h"

namespace furrow::import::otf2 {
namespace {

bool cut_start(std::string_view& text, std::string_view start) {
  const bool has_it = text.starts_with(start);
  if (has_it) text.remove_prefix(start.size());
  return has_it;
}

// From "NAME NUMBER". If there is none, it leaves both as they were.
bool cut_last_number(std::string_view& text, int64_t& number) {
  const size_t space = text.rfind(' ');
  uint32_t found = 0;
  if (space == text.npos || !read_number(text.substr(space + 1), found)) return false;
  number = found;
  text = text.substr(0, space);
  return true;
}

// A further location of a thread or a queue is named "ITS NAME: DOMAIN[ SCOPE][ spans N]". Returns
// whether it is one for spans.
bool cut_purpose(std::string_view& name) {
  for (size_t at = name.find(": "); at != name.npos; at = name.find(": ", at + 1)) {
    std::string_view purpose = name.substr(at + 2);
    const std::string_view domain = purpose.substr(0, purpose.find(' '));
    if (std::ranges::find(kDomains, domain, &DomainSpec::name) == kDomains.end()) continue;
    name = name.substr(0, at);
    int64_t lane = 0;
    return cut_last_number(purpose, lane) && purpose.ends_with(" spans");
  }
  return false;
}

}  // namespace

// "[rank N: ]PROGRAM PID"
void Tracks::read_own_title(std::string_view title, Process& process) {
  std::string_view rest = title;
  if (uint32_t rank = 0; cut_start(rest, "rank ") && take_number(rest, rank) &&
                         cut_start(rest, ": ") && rank < kMostRanks) {
    process.rank = {rank, 0};
    title = rest;
  }
  if (cut_last_number(title, process.pid)) process.command = {std::string(title)};
}

// "NAME TID"
Track Tracks::own_thread(Process& process, std::string_view name) {
  const bool holds_spans = cut_purpose(name);
  int64_t tid = kNoId - static_cast<int64_t>(threads_.size());
  cut_last_number(name, tid);
  return {
      .process = &process, .thread = &add_thread(process, tid, name), .holds_spans = holds_spans};
}

// Where processes take turns too, only their threads' ids are known.
Track Tracks::recorded_on(uint64_t location, std::string_view name) {
  Process* process = tracks_.at(location).process;
  std::string_view program = name;
  cut_purpose(program);
  if (int64_t tid = 0; process->pid == kNoId && cut_last_number(program, tid)) {
    process = &recording_.process(kNoId - tid);
    process->pid = tid;
    process->command = {std::string(program)};
  }
  return own_thread(*process, name);
}

// "device 0 (gfx90a): queue 1, main (lane 2)", in the group "device 0 of PID"
Track Tracks::own_queue(const Location& location, Process& process) {
  Launch queue{};
  if (const LocationGroup* group = definitions_.location_groups.get(location.group)) {
    std::string_view title = definitions_.text(group->name);
    if (cut_start(title, "device ")) take_number(title, queue.device);
  }
  std::string_view name = definitions_.text(location.name).substr(0, kMaxNameBytes);
  cut_purpose(name);
  name = name.substr(0, name.rfind(" (lane "));
  const size_t joint = std::min({name.find(": queue "), name.rfind(": copies"), name.size()});
  const std::string_view queue_name = name.substr(std::min(joint + 2, name.size()));
  if (std::string_view rest = queue_name; cut_start(rest, "queue ")) take_number(rest, queue.queue);
  process.queues[{trace::TrackKind::kQueue, queue.device, queue.queue}] = queue_name;

  std::string_view model = name.substr(0, joint);
  if (cut_start(model, "device " + std::to_string(queue.device)) && cut_start(model, " (") &&
      model.ends_with(')'))
    model.remove_suffix(1);
  if (!model.empty()) process.devices[queue.device] = model;
  return {&process, first_threads_[&process], queue};
}

}  // namespace furrow::import::otf2
