// NVTX's events, and those of PyTorch, NCCL and MPI that come by way of it.
#include <fmt/core.h>

#include "base/text.h"
#include "import/nsight/session.h"
#include "import/torch.h"

namespace furrow::import::nsight {
namespace {

// From ENUM_NSYS_EVENT_TYPE. Those of "text" are from a file in NVTX's text format.
enum EventType : uint8_t {
  kCategoryName = 33,
  kMark = 34,
  kThreadName = 39,
  kPushPop = 59,
  kStartEnd = 60,
  kTextMark = 65,
  kTextPushPop = 70,
  kTextStartEnd = 71,
  kDomainName = 75,
};

// What follows `key` in one of emit_nvtx's names, such as
// "aten::mm, seq = 7, op_id = 3, sizes = [[2, 4], [4, 8]]".
std::string_view after(std::string_view text, std::string_view key) {
  const size_t at = text.find(key);
  return at == std::string_view::npos ? "" : text.substr(at + key.size());
}

// NVTX does not tell an operator from a range of `record_function`, which may have any name.
bool is_operator(std::string_view name) {
  if (name.starts_with("autograd::") || name == "record_param_comms") return true;
  const bool is_identifier =
      !name.empty() && name.find(' ') == std::string_view::npos && (name[0] < 'A' || name[0] > 'Z');
  return is_identifier && (name.find("::") != std::string_view::npos || name.ends_with('_'));
}

class NvtxReader {
 public:
  explicit NvtxReader(Session& session) : session_(session), recording_(session.recording) {}

  void read_names() {
    constexpr size_t kMostNames = 1 << 16;
    Table table(session_.database, "NVTX_EVENTS");
    const auto [type, id, domain, category, text, text_id] =
        table.columns("eventType", "globalTid", "domainId", "category", "text", "textId");
    table.keep("eventType", fmt::format("{}, {}, {}", +kCategoryName, +kThreadName, +kDomainName));
    while (table.next()) {
      std::string_view name =
          (text ? text.text() : session_.strings[text_id]).substr(0, kMaxTagBytes);
      if (type.integer() == kThreadName) {
        session_.thread(id).name = name;
        // That is how Nsight's own wrappers of MPI name the main thread.
        Rank& rank = session_.process(id).rank;
        if (uint32_t number = 0; !rank.is_known() && name.starts_with("MPI Rank ") &&
                                 read_number(after(name, "Rank "), number) && number < kMostRanks)
          rank = {number};
      } else if (names_.size() < kMostNames) {
        names_[{Session::pid_in(id), domain.integer(),
                type.integer() == kDomainName ? kNoCategory : category.integer()}] = name;
      }
    }
  }

  void read_events() {
    while (events_.next()) {
      // A table with no types has only ranges and marks.
      const int64_t type = type_ ? type_.integer() : int64_t{end_ ? kPushPop : kMark};
      const bool nests = type == kPushPop || type == kTextPushPop;
      const bool is_span = type == kStartEnd || type == kTextStartEnd;
      if (!nests && !is_span && type != kMark && type != kTextMark) continue;
      if (const std::optional<Time> start = start_in(start_, recording_))
        add(nests ? Shape::kRange : is_span ? Shape::kSpan : Shape::kMark, *start);
    }
  }

 private:
  static constexpr int64_t kNoCategory = -1;

  [[nodiscard]] std::string_view name_of(int64_t category) const {
    const auto found = names_.find({Session::pid_in(id_), domain_.integer(), category});
    return found == names_.end() ? std::string_view() : found->second;
  }

  [[nodiscard]] Value payload() const {
    const auto& [unsigned64, unsigned32, signed64, signed32, real64, real32] = payloads_;
    if (unsigned64 || unsigned32) return Value::of_unsigned(unsigned64.word() | unsigned32.word());
    if (signed64 || signed32) return Value::of_signed(signed64.integer() | signed32.integer());
    return real64 || real32 ? Value::of_real((real64 ? real64 : real32).real()) : Value{};
  }

  void add(Shape shape, Time start) {
    const Thread& thread = session_.thread(id_);
    const Time end = end_.time().value_or(kNoEnd);
    const std::string_view name = text_ ? text_.text() : session_.strings[text_id_];
    const int64_t domain = domain_.integer();
    const std::string_view scope = domain == 0 ? "" : name_of(kNoCategory);
    if (shape == Shape::kRange) {
      if (domain == 0 && add_torch_range(thread, name, start, end)) return;
      // A capture that began late has missed the names of domains.
      for (const auto& [owner, prefix, library] :
           {std::tuple("MPI", "MPI_", Domain::kMpi), std::tuple("NCCL", "nccl", Domain::kNccl)}) {
        if (domain != 0 && (scope.empty() || scope == owner) && name.starts_with(prefix))
          return recording_.range(thread, recording_.call(library, name), start, end, {},
                                  {kOperatorDepth});
      }
    }

    label_ = name;
    if (domain != 0) {
      trace::add_tag(label_, kScopeTag,
                     scope.empty() ? fmt::format("domain {}", domain) : std::string(scope));
    }
    if (const int64_t category = category_.integer(); category != 0) {
      const std::string_view given = name_of(category);
      trace::add_tag(label_, kCategoryTag,
                     given.empty() ? std::to_string(category) : std::string(given));
    }
    if (color_) trace::add_tag(label_, kColorTag, fmt::format("#{:08x}", color_.small()));

    static constexpr std::array kByShape = {Variants("nvtxRangePush"), Variants("nvtxRangeStart"),
                                            Variants("nvtxMark")};
    const Value value = payload();
    const LabelId label = recording_.label(
        trace::StoredOperation::of(kByShape[static_cast<size_t>(shape)][value]), label_);
    const std::array args = {value.bits};
    if (shape == Shape::kMark) return recording_.mark(thread, label, start, args);
    if (shape == Shape::kSpan) return recording_.span(thread, label, start, end, args);
    recording_.range(thread, label, start, end, args, {kAnnotationDepth});
  }

  bool add_torch_range(const Thread& thread, std::string_view text, Time start, Time end) {
    constexpr std::string_view kSequence = ", seq = ";
    const size_t length = std::min(text.find(kSequence), text.find(", op_id = "));
    if (length == std::string_view::npos) return false;
    const std::string_view name = text.substr(0, length);
    const std::string_view facts = text.substr(length);
    std::string_view digits = after(facts, kSequence);
    uint64_t sequence = 0;
    const bool has_sequence = take_number(digits, sequence);
    TorchEvent event(name, !has_sequence && !is_operator(name));
    if (has_sequence) event.set_sequence(sequence);

    label_ = event.name;
    std::string_view sizes = after(facts, ", sizes = ");
    sizes = sizes.substr(0, std::min(sizes.find(", input_op_ids"), kMaxTagBytes));
    if (sizes.size() > 2) trace::add_tag(label_, "shapes", replaced(sizes, " ", ""));
    recording_.range(thread, recording_.label(*event.operation, label_), start, end,
                     std::array{event.arg}, {event.depth});
    return true;
  }

  Session& session_;
  Recording& recording_;
  std::map<std::array<int64_t, 3>, std::string> names_;  // by process, domain and category
  std::string label_;
  Table events_{session_.database, "NVTX_EVENTS"};
  Column start_ = events_.column("start");
  Column end_ = events_.column("end");
  Column type_ = events_.column("eventType");
  Column category_ = events_.column("category");
  Column color_ = events_.column("color");
  Column text_ = events_.column("text");
  Column id_ = events_.column("globalTid");
  Column text_id_ = events_.column("textId");
  Column domain_ = events_.column("domainId");
  std::array<Column, 6> payloads_ = events_.columns("uint64Value", "uint32Value", "int64Value",
                                                    "int32Value", "doubleValue", "floatValue");
};

}  // namespace

void read_nvtx(Session& session) {
  NvtxReader reader(session);
  reader.read_names();
  reader.read_events();
}

}  // namespace furrow::import::nsight
