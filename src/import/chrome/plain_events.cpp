#include "import/chrome/plain_events.h"

#include <bit>

#include "import/limits.h"
#include "trace/read/known_names.h"

namespace furrow::import::chrome {

bool PlainEvents::add_number(std::string_view name, const JsonValue& value) {
  const bool is_address = value.kind == JsonValue::Kind::kString && value.text.starts_with("0x") &&
                          value.word(0) == value.word(1);
  const bool is_boolean = value.text == "true" || value.text == "false";
  if (!is_address && (value.kind != JsonValue::Kind::kWord || !(is_boolean || value.real())))
    return false;
  if (info_.args.size() == kMaxCallArgs + 2) return false;
  const bool is_whole = value.text.find_first_not_of("-0123456789") == std::string_view::npos &&
                        value.word(0) == value.word(1);
  ArgType type = value.text.starts_with('-') ? ArgType::kSigned : ArgType::kUnsigned;
  if (is_address) type = ArgType::kAddress;
  if (!is_address && !is_boolean && !is_whole) type = ArgType::kReal;
  info_.args.push_back({std::string(name.substr(0, kMaxTagBytes)), type});
  args_.push_back(type == ArgType::kReal ? std::bit_cast<uint64_t>(value.real().value_or(0))
                                         : value.word(value.text == "true" ? 1 : 0));
  return true;
}

// Text of no known meaning may be anything that the recorder saw, such as its environment.
void PlainEvents::describe(const Event& event, Shape shape) {
  if (is_furrows_) return describe_own(event, shape);
  constexpr std::array kOps = {"range", "span", "mark", "counter"};
  domain_ = Domain::kUser;
  info_ = {"user", kOps.at(static_cast<size_t>(shape)), "", shape, {}, Role::kAnnotation};
  args_.clear();
  text_.clear();
  append_text(text_, event.name);
  append_tag(text_, kCategoryTag, event.category);
  if (shape == Shape::kCounter) return;
  const bool has_room = operations_.size() < kMostOperations / 4;
  for (const JsonValue& arg : *event.args) {
    if (arg.key == "detail" || arg.key == "hlo_op" || arg.key == "hlo_module") {
      append_tag(text_, arg.key, arg.string());  // Clang's and XLA's
    } else if (!has_room || !add_number(arg.key, arg)) {
      recording_.left_out("arguments that are not numbers, and so could hold secrets");
    }
  }
}

LabelId PlainEvents::label() {
  key_.assign(info_.domain).append(1, '\0').append(info_.op).append(1, '\0').append(info_.kind);
  key_.append({static_cast<char>(info_.shape), static_cast<char>(info_.role),
               static_cast<char>(info_.detail)});
  for (const auto& [name, type] : info_.args)
    key_.append(1, '\0').append(name).append(1, static_cast<char>(type));
  const trace::StoredOperation*& operation = operations_[key_];
  if (operation == nullptr) operation = &recording_.operation({domain_, info_});
  return recording_.label(*operation, text_);
}

// Each member is a quantity of its own.
void PlainEvents::add_counters(const Event& event) {
  for (const JsonValue& member : *event.args) {
    describe(event, Shape::kCounter);
    if (member.key != kValueArg) {
      std::string suffix = ": ";
      append_text(suffix, member.key);
      text_.insert(std::min(text_.find('\0'), text_.size()), suffix);
    }
    JsonValue number = member;
    number.kind = JsonValue::Kind::kWord;  // some write it in quotes
    if (number.text == "null") number.text = "nan";
    if (add_number(kValueArg, number)) {
      recording_.mark(thread_of(event), label(), *event.time, args_);
    } else {
      recording_.unreadable("a counter's value is no number");
    }
  }
}

void PlainEvents::take(const Event& event) {
  if (is_furrows_ && add_own_work(event)) return;
  const bool is_unfinished = is_furrows_ && (*event.args)["unfinished"];
  switch (event.phase) {
    case 'X': {
      describe(event, Shape::kRange);
      const Thread& thread = thread_of(event);
      if (is_unfinished) threads_.latest_process().end = event.end();
      recording_.range(thread, label(), *event.time, is_unfinished ? kNoEnd : event.end(), args_,
                       {.depth = next_depth()});
      break;
    }
    case 'B':
    case 'b':
    case 'S': {
      const bool nests = event.phase == 'B' || (is_furrows_ && event.json["nests"]);
      describe(event, nests ? Shape::kRange : Shape::kSpan);
      pairs_.begin(event, thread_of(event), label(), args_,
                   nests ? std::optional(next_depth()) : std::nullopt);
      skips_end_ = is_unfinished;
      break;
    }
    case 'E':
    case 'e':
    case 'F': {
      const Thread& thread = thread_of(event);
      if (std::exchange(skips_end_, false)) {
        threads_.latest_process().end = event.time;
      } else {
        pairs_.end(event, thread);
      }
      break;
    }
    case 'i':
    case 'I':
    case 'n':
    case 'R':
      describe(event, Shape::kMark);
      recording_.mark(thread_of(event), label(), *event.time, args_,
                      is_any_of(info_.role, Role::kReceive, Role::kCollective));
      break;
    case 'C': add_counters(event); break;
    case 's':
    case 't':
    case 'f':
      if (!is_furrows_) recording_.left_out("arrows between events");
      break;
    default:
      recording_.left_out("events of kinds that a trace has no place for, such as snapshots");
  }
}

}  // namespace furrow::import::chrome
