// The events that output/export/rocpd writes. Each row's `extdata` names a row of furrow_label,
// which has what rocpd has no place for: the operation, its role and the tags.
#include <bit>

#include "base/text.h"
#include "import/rocpd/event_table.h"

namespace furrow::import::rocpd {
namespace {

constexpr uint64_t kFirstStackId = uint64_t{1} << 44;  // that is no correlation

uint64_t word_in(ArgType type, std::string_view text) {
  if (type == ArgType::kReal) {
    double real = 0;
    read_number(text, real);
    return std::bit_cast<uint64_t>(real);
  }
  return JsonValue{"", text, JsonValue::Kind::kString}.word();
}

class OwnEvents {
 public:
  explicit OwnEvents(Catalog& catalog) : catalog_(catalog), recording_(catalog.recording) {}

  void read() {
    for (const char* name : {"region", "memory_allocate", "sample"}) read_on_threads(name);
    read_kernels();
    read_copies();
  }

 private:
  struct Label {
    const trace::StoredOperation* operation = nullptr;
    std::vector<ArgType> types;
    std::string text;
    LabelId id{};
  };

  Label described() {
    const auto& [domain, op, kind, shape, role, detail, args, text] = label_columns_;
    if (shape.word() > static_cast<uint64_t>(Shape::kInterval) ||
        role.word() > static_cast<uint64_t>(kLastRole) ||
        detail.word() > static_cast<uint64_t>(kLastDetail))
      return {};
    const auto short_text = [](const Column& column) {
      return std::string(column.text().substr(0, kMaxNameBytes));
    };
    trace::OperationInfo info{
        short_text(domain), short_text(op), short_text(kind), static_cast<Shape>(shape.word()), {}};
    Label label{.types = {}, .text = std::string(text.bytes().substr(0, 16 * kMaxLabelBytes))};
    for (const JsonValue& arg : catalog_.json(args)) {
      if (info.args.size() == kMaxCallArgs + 2 ||
          arg.word() > static_cast<uint64_t>(ArgType::kCorrelation))
        return {};
      label.types.push_back(static_cast<ArgType>(arg.word()));
      info.args.push_back({std::string(arg.key.substr(0, kMaxTagBytes)), label.types.back()});
    }
    if (info.shape == Shape::kCounter && info.args.empty()) return {};
    info.set_role(static_cast<Role>(role.word()), static_cast<Detail>(detail.word()));
    const auto* known = std::ranges::find(kDomains, info.domain, &DomainSpec::name);
    label.operation = &recording_.operation(
        {known == kDomains.end() ? Domain::kUser : static_cast<Domain>(known - kDomains.begin()),
         info});
    label.id = recording_.label(*label.operation, label.text);
    return label;
  }

  // Null if the row has none. It also takes the end from a row that is unfinished.
  const Label* label_of(EventTable& table, const Column& extdata) {
    constexpr size_t kMostBytes = 16 << 20;
    const JsonValue& facts = catalog_.json(extdata);
    const int64_t id = facts["label"].integer().value_or(0);
    if (facts["unfinished"]) {
      recording_.extend_to(table.end);
      table.process->end = std::exchange(table.end, kNoEnd);
    }
    if (recent_bytes_ > kMostBytes) {
      recent_.clear();
      recent_bytes_ = 0;
    }
    const auto [entry, is_new] = recent_.try_emplace(id);
    if (is_new) {
      if (labels_.find(id)) entry->second = described();
      recent_bytes_ += sizeof(Label) + entry->second.text.size();
    }
    if (entry->second.operation != nullptr) return &entry->second;
    recording_.unreadable("the file does not name their operations");
    return nullptr;
  }

  static uint64_t correlation_in(EventTable& table) {
    return table.correlation() < kFirstStackId ? table.correlation() : 0;
  }

  void read_on_threads(std::string_view name) {
    Table args(catalog_.database, catalog_.table("arg"));
    const auto [event, value] = args.columns("event_id", "value");
    args.order_by("event_id");
    EventTable table(catalog_, name);
    const Column extdata = table.column("extdata");
    table.order_by("event_id");
    std::vector<uint64_t> words;
    while (table.next_event()) {
      const Label* label = label_of(table, extdata);
      if (label == nullptr) continue;
      words.clear();
      for (const ArgType type : label->types) {
        if (type == ArgType::kCorrelation) {
          words.push_back(correlation_in(table));
        } else {
          const bool has_value = args.next_with(event, table.event_id.integer());
          words.push_back(has_value ? word_in(type, value.text()) : 0);
        }
      }
      add(table, *label, words);
    }
  }

  void add(EventTable& table, const Label& label, Recording::Args args) {
    const Shape shape = label.operation->shape;
    if (shape == Shape::kMark || shape == Shape::kCounter) {
      recording_.mark(table.thread(), label.id, table.start, args,
                      is_any_of(label.operation->role, Role::kReceive, Role::kCollective));
    } else if (shape == Shape::kRange) {
      // Rows are written as ranges end, and so the inner first.
      recording_.range(table.thread(), label.id, table.start, table.end, args,
                       {~0U - 1 - table.event_id.small()});
    } else {
      recording_.span(table.thread(), label.id, table.start, table.end, args);
    }
  }

  static std::string_view tags_in(std::string_view text) {
    return text.substr(std::min(text.find('\0'), text.size()));
  }

  void read_kernels() {
    Strings facts(catalog_.database, catalog_.table("info_kernel_symbol"), "extdata");
    KernelTable table(catalog_);
    const Column extdata = table.column("extdata");
    while (table.next_event()) {
      const Label* label = label_of(table, extdata);
      if (label == nullptr) continue;
      KernelLaunch launch = table.launch();
      launch.correlation = correlation_in(table);
      launch.symbol = label->text;
      // It starts as {"kernel_id":7,
      std::string_view id = facts[table.kernel_id];
      id.remove_prefix(id.find(':') + 1);
      take_number(id, launch.kernel_id);
      recording_.kernel(*table.process, launch, table.start, table.end,
                        {tags_in(label->text), table.launcher()});
    }
  }

  void read_copies() {
    CopyTable table(catalog_);
    const auto [extdata, queue] = table.columns("extdata", "queue_id");
    while (table.next_event()) {
      const Label* label = label_of(table, extdata);
      if (label == nullptr) continue;
      CopyLaunch launch = table.launch();
      launch.correlation = correlation_in(table);
      launch.device = catalog_.device_of_queue(*table.process, queue);
      launch.queue = catalog_.queue(*table.process, launch.device, queue);
      const Detail detail = label->operation->detail;
      launch.transfer = detail == Detail::kFill    ? Transfer::kFill
                        : detail == Detail::kMap   ? Transfer::kMap
                        : detail == Detail::kUnmap ? Transfer::kUnmap
                                                   : Transfer::kCopy;
      recording_.copy(*table.process, launch, table.start, table.end,
                      {tags_in(label->text), table.launcher()});
    }
  }

  Catalog& catalog_;
  Recording& recording_;
  Table labels_{catalog_.database, catalog_.own_table("label")};
  std::array<Column, 8> label_columns_ =
      labels_.columns("domain", "op", "kind", "shape", "role", "detail", "args", "text");
  std::unordered_map<int64_t, Label> recent_;
  size_t recent_bytes_ = 0;
};

}  // namespace

void read_own_events(Catalog& catalog) { OwnEvents(catalog).read(); }

}  // namespace furrow::import::rocpd
