#include "record/unwind/module.h"

namespace furrow::unwind {

Module::Module(std::string path, MappedFile file)
    : path_(std::move(path)), mapped_(std::move(file)) {}

std::shared_ptr<Module> Modules::open(const Process& process, const Region& region,
                                      const std::optional<FileStamp>& stamp) {
  const std::tuple key{region.device, region.inode, region.path};
  const auto used = [&](const std::shared_ptr<Module>& module) {
    module->last_use_ = ++uses_;
    return module;
  };
  std::shared_ptr<Module> closed;
  for (auto [at, end] = modules_.equal_range(key); at != end; ++at) {
    const MappedFile& known = at->second->mapped_;
    if (!known.file) {
      closed = at->second;
    } else if ((!stamp || stamp == known.stamp) && !known.has_changed()) {
      return used(at->second);
    }
  }
  MappedFile file = MappedFile::open(process, region, stamp);
  if (!file.file && closed) return used(closed);
  return used(
      modules_.emplace(key, std::make_shared<Module>(region.path, std::move(file)))->second);
}

std::shared_ptr<const FrameRules> Modules::rules_at(Module& module, uint64_t address) {
  constexpr size_t kMostRuleBytes = size_t{8} << 20;
  if (!module.layout().is_native) return nullptr;
  if (rule_bytes_ > kMostRuleBytes) {
    for (const auto& [key, each] : modules_) {
      if (each->eh_frame_) each->eh_frame_->forget_rules();
      if (each->debug_frame_) each->debug_frame_->forget_rules();
    }
    rule_bytes_ = 0;
  }
  const auto look_in = [&](std::optional<FrameTable>& table, FrameTable::Format format) {
    if (!table) table.emplace(module.file(), module.layout(), format);
    const size_t before = table->bytes();
    std::shared_ptr<const FrameRules> rules = table->rules_at(address);
    if (table->bytes() != before && module.has_changed()) {
      table->forget_rules();
      return std::shared_ptr<const FrameRules>();
    }
    rule_bytes_ += table->bytes() - before;
    return rules;
  };
  std::shared_ptr<const FrameRules> rules = look_in(module.eh_frame_, FrameTable::Format::kEhFrame);
  return rules ? rules : look_in(module.debug_frame_, FrameTable::Format::kDebugFrame);
}

std::vector<std::shared_ptr<const Module>> Modules::take_unused(size_t kept) {
  std::vector<decltype(modules_)::iterator> unused;
  for (auto at = modules_.begin(); at != modules_.end(); ++at) {
    if (at->second.use_count() == 1) unused.push_back(at);
  }
  std::ranges::sort(unused, std::greater(), [](auto at) { return at->second->last_use_; });
  std::vector<std::shared_ptr<const Module>> taken;
  for (; unused.size() > kept; unused.pop_back())
    taken.push_back(std::move(modules_.extract(unused.back()).mapped()));
  return taken;
}

}  // namespace furrow::unwind
