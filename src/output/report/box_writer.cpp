#include "output/report/box_writer.h"

namespace furrow::report {
namespace {

void put_number(std::string& out, uint64_t number) {
  for (number = std::min(number, kLargestNumber); number >= 0x80; number >>= 7) {
    out += static_cast<char>(number | 0x80);
  }
  out += static_cast<char>(number);
}

}  // namespace

RowCounts::RowCounts(const Timeline& timeline, const trace::Thread& thread) {
  if (const trace::Thread* sampled = sampled_of(thread))
    states = timeline.states.rows_of(sampled->index).size();
  if (thread.is_sampled) return;
  lanes = timeline.lanes.rows_of(thread.index).size();
  const Layer::Rows& nested = timeline.nested.rows_of(thread.index);
  if (nested.empty()) return;
  depths = nested.size() - Timeline::kFirstDepthRow;
  marks = nested[Timeline::kMarkRow].empty() ? 0 : 1;
}

void BoxWriter::add(size_t thread, const Layer& nested) {
  const trace::Thread& source = *timeline_.threads[thread];
  const RowCounts counts(timeline_, source);
  const auto add_from = [&](const Layer& layer, size_t from, size_t count, size_t to) {
    const Layer::Rows& rows = layer.rows_of(source.index);
    for (size_t at = 0; at < count && from + at < rows.size(); ++at) {
      if (add_row(thread, to + at, rows[from + at], std::bind_front(&BoxWriter::code_of, this)))
        coarsest_ns_ = std::max(coarsest_ns_, layer.resolution_ns());
    }
  };
  add_from(nested, Timeline::kFirstDepthRow, counts.depths, 0);
  add_from(timeline_.lanes, 0, counts.lanes, counts.depths);
  add_from(nested, Timeline::kMarkRow, counts.marks, counts.depths + counts.lanes);
  if (counts.states == 0) return;
  add_row(thread, counts.all() - 1, timeline_.states.rows_of(sampled_of(source)->index).front(),
          std::identity());
}

std::string BoxWriter::bytes() const {
  std::string out;
  put_number(out, coarsest_ns_);
  put_number(out, extra_numbers_.size());
  out += extra_names_;
  put_number(out, row_count_);
  return out += rows_;
}

template <typename Code>
bool BoxWriter::add_row(size_t thread, size_t row, const Row& boxes, Code code_of_name) {
  merged_.clear();
  for (auto box = std::ranges::lower_bound(boxes, options_.window.from_ns, {}, &Box::end_ns);
       box != boxes.end() && box->start_ns <= options_.window.to_ns; ++box) {
    if (merged_.empty() || !absorb(merged_.back(), *box, options_.resolution_ns)) {
      merged_.push_back(*box);
    }
  }
  if (merged_.empty()) return false;

  ++row_count_;
  for (const size_t number : {thread, row, merged_.size()}) put_number(rows_, number);
  uint64_t last_end = 0;
  for (const Box& box : merged_) {
    const uint64_t start = page_time(trace_, box.start_ns);
    const uint64_t end = page_time(trace_, box.end_ns);
    put_number(rows_, start - std::exchange(last_end, end));
    put_number(rows_, end - start);
    put_number(rows_, code_of_name(box.name));
    put_number(rows_, 2 * box.count + (box.unfinished ? 1 : 0));
    if (box.count > 1) put_number(rows_, box.busy_ns);
  }
  return true;
}

uint64_t BoxWriter::code_of(NameKey name) {
  if (const auto number = names_.number_of(name)) return *number + 1;
  auto extra = extra_numbers_.find(name);
  if (extra == extra_numbers_.end()) {
    if (extra_names_.size() >= options_.extra_name_bytes) return 0;
    const std::string json = names_.json_of(name);
    if (json.empty()) return 0;
    put_number(extra_names_, json.size());
    extra_names_ += json;
    extra = extra_numbers_.emplace(name, names_.size() + extra_numbers_.size()).first;
  }
  return extra->second + 1;
}

}  // namespace furrow::report
