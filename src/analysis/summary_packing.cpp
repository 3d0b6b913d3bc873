// A tally as bytes. Names, operations and nodes are written once, and then go by their places.
#include "analysis/summary_tally.h"
#include "trace/payload.h"

namespace furrow::analysis {
namespace {

using trace::OperationInfo;

class Packer {
 public:
  explicit Packer(const Tally& tally) {
    out_.number(tally.groups.size());
    for (const auto& [key, roots] : tally.groups) {
      out_.number(key.rank).number(key.stream).number(key.pid).number(key.tid).text(key.range);
      out_.number(roots.thread == nullptr ? 0 : roots.thread->index + 1);
      for (const auto root : kRoots) rows_.emplace(&(roots.*root), rows_.size());
    }
    out_.number(tally.nodes->all().size());
    for (const Node& node : tally.nodes->all()) write(node);

    out_.number(tally.rank_times.held().size());
    for (const auto& [rank, rows] : tally.rank_times.held()) {
      out_.number(rank).number(rows.size());
      for (const auto& [row, times] : rows) {
        out_.number(rows_.at(row)).number(times.total_ns).number(times.self_ns);
      }
    }
    out_.number(tally.unfinished_count).number(tally.unfinished.size());
    for (const auto& [thread, name, ns] : tally.unfinished) {
      out_.number(thread->index);
      write(*name);
      out_.number(ns);
    }
  }

  [[nodiscard]] std::string_view bytes() const { return out_.bytes(); }

 private:
  using Places = std::unordered_map<const void*, size_t>;

  // True the first time, when the thing itself must follow.
  bool write_place(Places& places, const void* thing) {
    const auto [entry, is_new] = places.emplace(thing, places.size());
    out_.number(entry->second);
    return is_new;
  }

  void write(const OperationInfo& operation) {
    if (!write_place(operations_, &operation)) return;
    out_.text(operation.domain).text(operation.op).text(operation.kind);
    out_.number(static_cast<uint64_t>(operation.shape)).number(operation.args.size());
    for (const auto& [name, type] : operation.args)
      out_.text(name).number(static_cast<uint64_t>(type));
  }

  void write(const Name& name) {
    if (!write_place(names_, &name)) return;
    write(*name.operation);
    out_.text(name.text).text(name.scope);
  }

  void write(const Node& node) {
    out_.number(rows_.at(node.parent));
    rows_.emplace(&node, rows_.size());
    write(*node.name);
    node.durations.pack(out_);
    out_.number(node.self_ns).number(node.repeated_ns).number(node.threads);
    out_.number(node.unfinished).number(node.details ? 1 : 0);
    if (node.details) node.details->pack(out_);
    out_.number(node.over_ranks ? node.over_ranks->ranks : 0);
    if (!node.over_ranks) return;
    for (const Spread& spread : {node.over_ranks->total, node.over_ranks->self}) {
      out_.number(spread.min_ns).number(spread.max_ns).number(spread.sum_ns);
      out_.number(spread.min_rank).number(spread.max_rank);
    }
  }

  trace::PayloadWriter out_;
  Places operations_;
  Places names_;
  std::unordered_map<const Row*, size_t> rows_;
};

class Unpacker {
 public:
  Unpacker(std::string_view bytes, const trace::Trace& trace, Tally& tally)
      : in_(bytes), nodes_(*tally.nodes) {
    for (size_t left = in_.number(); left > 0; --left) {
      Roots& roots = tally.groups[{id(), in_.number(), id(), id(), text()}];
      if (const size_t thread = in_.number(); thread != 0)
        roots.thread = &trace.threads.at(thread - 1);
      for (const auto root : kRoots) rows_.push_back(&(roots.*root));
    }
    for (size_t left = in_.number(); left > 0; --left) read_node();

    for (size_t ranks = in_.number(); ranks > 0; --ranks) {
      const uint32_t rank = id();
      for (size_t left = in_.number(); left > 0; --left) {
        Row& row = *rows_.at(in_.number());
        tally.rank_times.add(rank, row, {in_.number(), in_.number()});
      }
    }
    tally.unfinished_count = in_.number();
    for (size_t left = in_.number(); left > 0; --left) {
      tally.unfinished.push_back({&trace.threads.at(in_.number()), &name(), in_.number()});
    }
  }

 private:
  uint32_t id() { return static_cast<uint32_t>(in_.number()); }
  std::string text() { return std::string(in_.text()); }
  Spread spread() { return {in_.number(), in_.number(), in_.number(), id(), id()}; }

  const OperationInfo& operation() {
    if (const size_t at = in_.number(); at < operations_.size()) return operations_[at];
    OperationInfo& operation = operations_.emplace_back(
        OperationInfo{text(), text(), text(), static_cast<Shape>(in_.number()), {}});
    for (size_t left = in_.number(); left > 0; --left) {
      operation.args.push_back({text(), static_cast<ArgType>(in_.number())});
    }
    return operation;
  }

  const Name& name() {
    if (const size_t at = in_.number(); at < names_.size()) return *names_[at];
    return *names_.emplace_back(&nodes_.adopt({&operation(), text(), in_.text()}));
  }

  void read_node() {
    Node& parent = *rows_.at(in_.number());
    Node& node = *rows_.emplace_back(&nodes_.child_of(parent, name()));
    node.durations = Durations::unpack(in_);
    node.self_ns = in_.number();
    node.repeated_ns = in_.number();
    node.threads = id();
    node.unfinished = in_.number();
    if (in_.number() != 0) details_of(node) = Details::unpack(in_);
    if (const uint32_t ranks = id(); ranks != 0)
      merge_over_ranks(node, {ranks, spread(), spread()});
  }

  trace::PayloadReader in_;
  Nodes& nodes_;
  std::deque<OperationInfo> operations_;
  std::vector<const Name*> names_;
  std::vector<Node*> rows_;
};

}  // namespace

std::string Tally::pack() const { return std::string(Packer(*this).bytes()); }

Tally Tally::unpack(std::string_view bytes, const trace::Trace& trace) {
  Tally tally;
  const Unpacker unpacker(bytes, trace, tally);
  return tally;
}

}  // namespace furrow::analysis
