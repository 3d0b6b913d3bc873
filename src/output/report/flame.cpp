#include "output/report/flame.h"
#include "base/lists.h"
#include "trace/read/null_consumer.h"

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <ranges>
#include <tuple>

namespace furrow::report {
namespace {

// What is kept while reading, so that a path that gathers its time slowly is seldom cut.
constexpr size_t kMostPaths = 60'000;
// Paths that are new after that many have no name. A share cannot prune: its ranges point to paths.
constexpr size_t kMostPathsOfShare = 300'000;

struct Path {
  Path* parent = nullptr;
  NameKey name = kNoName;
  uint64_t hash = 0;
  uint64_t count = 0;
  uint64_t total_ns = 0;
  Instance longest{};
  size_t depth = 0;  // of its children
  size_t index = 0;
};

// The value that at most `count` of the values exceed.
uint64_t cut_off(std::vector<uint64_t> values, size_t count) {
  const auto nth = values.begin() + static_cast<ptrdiff_t>(count);
  std::ranges::nth_element(values, nth, std::greater());
  return *nth;
}

// Parents come before their children.
class PathTree {
 public:
  PathTree() { paths_.emplace_back(); }

  Path& root() { return paths_.front(); }
  [[nodiscard]] const std::deque<Path>& paths() const { return paths_; }

  static uint64_t hash_of(const Path& parent, NameKey name) {
    return (parent.hash ^ name) * kGoldenRatio + 1;
  }

  [[nodiscard]] bool has_child(const Path& parent, NameKey name) const {
    return by_hash_.contains(hash_of(parent, name));
  }

  Path& child(Path& parent, NameKey name) {
    const uint64_t hash = hash_of(parent, name);
    Path*& path = by_hash_[hash];
    if (path == nullptr) {
      path = &paths_.emplace_back(Path{.parent = &parent,
                                       .name = name,
                                       .hash = hash,
                                       .depth = parent.depth + 1,
                                       .index = paths_.size()});
    }
    return *path;
  }

  // Paths that `keeps` turns down lose their names, and what was below them.
  template <typename Keeps>
  void add(const PathTree& other, Keeps keeps) {
    std::vector<Path*> own(other.paths_.size());
    own[0] = &root();
    for (const Path& path : other.paths_ | std::views::drop(1)) {
      Path* parent = own[path.parent->index];
      if (parent == nullptr || path.depth > kMostFlameDepth) continue;
      const bool is_kept = keeps(path);
      Path& sum = child(*parent, is_kept ? path.name : kNoName);
      sum.count += path.count;
      sum.total_ns += path.total_ns;
      if (is_kept) own[path.index] = &sum;
    }
  }

  void prune_to(size_t most) {
    if (paths_.size() - 1 <= most) return;
    // A range that is still open has no time yet, but its children may.
    std::vector<uint64_t> weights(paths_.size());
    for (const Path& path : paths_ | std::views::drop(1) | std::views::reverse) {
      weights[path.index] = std::max(weights[path.index], path.total_ns);
      weights[path.parent->index] += weights[path.index];
    }
    const uint64_t too_light = cut_off(weights, most / 2);  // each may get a nameless child
    PathTree pruned;
    pruned.add(*this, [&](const Path& path) { return weights[path.index] > too_light; });
    *this = std::move(pruned);
  }

  [[nodiscard]] std::vector<Frame> frames() const {
    std::vector<std::vector<const Path*>> children(paths_.size());
    for (const Path& path : paths_ | std::views::drop(1)) {
      children[path.parent->index].push_back(&path);
    }
    std::vector<Frame> frames;
    for (std::vector<const Path*> pending = {&paths_.front()}; !pending.empty();) {
      const Path& path = *pending.back();
      pending.pop_back();
      if (path.depth != 0) frames.push_back({path.depth - 1, path.name, path.count, path.total_ns});
      std::vector<const Path*>& below = children[path.index];
      std::ranges::sort(below, {}, [](const Path* child) {
        return std::tuple(child->name != kNoName, child->total_ns, child->name);
      });
      pending.insert(pending.end(), below.begin(), below.end());
    }
    return frames;
  }

 private:
  std::deque<Path> paths_;
  std::unordered_map<uint64_t, Path*> by_hash_;
};

class FlameShare : public trace::NullConsumer {
 public:
  void begin(const trace::Thread& /*thread*/, trace::Range& range, const trace::Range* parent) {
    range.memo = &path_of(parent == nullptr ? *root_ : *static_cast<Path*>(parent->memo), range);
  }

  static void end(const trace::Thread& thread, const trace::Range& range, trace::Ending ending,
                  size_t /*depth*/) {
    add(*static_cast<Path*>(range.memo), thread, range, ending);
  }

  void span(const trace::Thread& thread, const trace::Event& event, trace::Ending ending) {
    add(path_of(*root_, event), thread, event, ending);
  }

  std::unique_ptr<PathTree> take_tree() { return std::move(tree_); }

 private:
  static constexpr int kRecentBits = 10;

  static void add(Path& path, const trace::Thread& thread, const trace::Event& event,
                  trace::Ending ending) {
    const uint64_t ns = ending.ns - event.start_ns;
    path.total_ns += ns;
    if (path.count++ == 0 || ns > path.longest.duration_ns) [[unlikely]] {
      path.longest = {&thread, event.start_ns, ns};
    }
  }

  Path& path_of(Path& parent, const trace::Event& event) {
    const NameKey name = key_of(*event.label);
    const uint64_t hash = PathTree::hash_of(parent, name);
    Path*& recent = recent_[hash >> (64 - kRecentBits)];
    if (recent == nullptr || recent->hash != hash) [[unlikely]]
      recent = &look_up(parent, name);
    return *recent;
  }

  [[gnu::noinline]] Path& look_up(Path& parent, NameKey name) {
    // Ranges that are too deep all lie on one level, where they serve only to find the longest.
    Path& above = parent.depth > kMostFlameDepth ? *parent.parent : parent;
    const bool has_room =
        tree_->paths().size() < kMostPathsOfShare || tree_->has_child(above, name);
    return tree_->child(above, has_room ? name : kNoName);
  }

  std::unique_ptr<PathTree> tree_ = std::make_unique<PathTree>();
  Path* root_ = &tree_->root();
  std::array<Path*, size_t{1} << kRecentBits> recent_{};
};

void forget_short(std::unordered_map<NameKey, Instance>& longest) {
  auto durations =
      list_of<uint64_t>(longest, [](const auto& entry) { return entry.second.duration_ns; });
  const uint64_t too_short = cut_off(std::move(durations), kMostPaths / 4);
  std::erase_if(longest, [&](const auto& entry) { return entry.second.duration_ns <= too_short; });
}

void note_longest(const PathTree& tree, std::unordered_map<NameKey, Instance>& longest) {
  for (const Path& path : tree.paths()) {
    if (path.count == 0) continue;
    Instance& known = longest.try_emplace(path.name, path.longest).first->second;
    if (path.longest.duration_ns > known.duration_ns) known = path.longest;
    if (longest.size() > kMostPaths) forget_short(longest);
  }
}

}  // namespace

trace::Pass flame_pass(size_t most_frames, Flame& result) {
  const auto tree = std::make_shared<PathTree>();
  return trace::make_pass<FlameShare>([](const trace::Share& /*share*/) { return FlameShare(); },
                                      [tree, &result](FlameShare& share) {
                                        const std::unique_ptr<PathTree> part = share.take_tree();
                                        note_longest(*part, result.longest);
                                        part->prune_to(kMostPaths / 2);
                                        tree->add(*part, [](const Path& /*path*/) { return true; });
                                        if (tree->paths().size() > kMostPaths)
                                          tree->prune_to(kMostPaths / 2);
                                      },
                                      [tree, most_frames, &result] {
                                        tree->prune_to(most_frames);
                                        result.frames = tree->frames();
                                        *tree = {};
                                      });
}

void count_overlaps_once(Flame& flame, const analysis::Summary& summary) {
  std::unordered_map<NameKey, uint64_t> totals;
  for (const analysis::Group& group : summary.groups) {
    for (const analysis::Row* row : group.ranges.rows) {
      if (row->repeated_ns != 0) totals[row->name->hash()] = row->total_ns();
    }
  }
  for (Frame& frame : flame.frames) {
    const auto total = totals.find(frame.name);
    if (total != totals.end()) frame.total_ns = std::min(frame.total_ns, total->second);
  }
}

}  // namespace furrow::report
