#include "trace/write/track.h"

#include "trace/format/limits.h"
#include "trace/write/builder.h"

namespace furrow::trace {

Track::Track(Builder& builder, Origin origin, const TrackId& id)
    : ThreadWriter(builder.stream, builder.numbered(origin, id)), builder_(builder), id_(id) {}

void Track::set_name(std::string name) {
  is_name_written_ = is_name_written_ && name == name_;
  name_ = std::move(name);
}

Track::Name& Track::name(const StoredOperation& operation, std::string_view text) {
  constexpr size_t kMostNameBytes = 1 << 20;
  key_.assign(bytes_of(reinterpret_cast<uintptr_t>(&operation))).append(text);
  if (const auto found = names_.find(key_); found != names_.end()) return found->second;
  name_bytes_ += sizeof(Name) + 2 * text.size();
  if (name_bytes_ > kMostNameBytes) {
    names_.clear();
    name_bytes_ = 0;
  }
  return names_[key_] = Name(operation, std::string(text));
}

void Track::add_range(const StoredOperation& operation, std::string_view text, Ticks start,
                      Ticks end, const Values& args) {
  end = std::max(start, end);
  end_ranges_until(start);
  if (start < last() || depth() >= kMostOpenRanges ||
      (!ends_.empty() && end > ends_.back().first)) {
    interval(name(builder_.operation(operation, Shape::kInterval), text), start, start, end,
             args.data());
    return;
  }
  begin(operation, text, start, args);
  ends_.emplace_back(end, stack_of(operation.domain));
}

void Track::end_ranges_until(Ticks time) {
  for (; !ends_.empty() && ends_.back().first <= time; ends_.pop_back())
    end(ends_.back().second, ends_.back().first);
}

void Track::flush() {
  if (name_ && !std::exchange(is_name_written_, true))
    builder_.stream.thread(origin(), *name_, id_);
  flush_and_shrink();
}

}  // namespace furrow::trace
