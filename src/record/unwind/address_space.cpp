#include "record/unwind/address_space.h"

#include <fmt/core.h>
#include <sys/sysmacros.h>

#include <cinttypes>
#include <fstream>
#include <set>

#include "record/unwind/sites.h"

namespace furrow::unwind {
namespace {

// The kernel's names differ between /proc and perf's records, and change when a file is deleted.
Region in_plain_form(Region region) {
  if (region.path.ends_with(kDeletedMark))
    region.path.resize(region.path.size() - kDeletedMark.size());
  // A program of 32 bits has another vDSO than ours.
  if (region.is_vdso() && region.start > UINT32_MAX)
    return {.start = region.start, .end = region.end, .path = region.path};
  if (region.inode == 0 || !region.path.starts_with('/')) return {region.start, region.end};
  return region;
}

std::optional<Region> code_in_line(const std::string& line) {
  Region region;
  std::array<char, 5> access{};
  unsigned major = 0;
  unsigned minor = 0;
  int path_at = 0;
  if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
                  &region.start, &region.end, access.data(), &region.file_offset, &major, &minor,
                  &region.inode, &path_at) != 7 ||
      access[2] != 'x' || region.start > INT64_MAX)  // [vsyscall] is the kernel's
    return {};
  region.device = makedev(major, minor);
  region.path = line.substr(static_cast<size_t>(path_at));
  return in_plain_form(std::move(region));
}

}  // namespace

AddressSpace::AddressSpace(pid_t pid, Modules& modules, const Memory& memory)
    : process_{pid, memory}, modules_(modules), sites_(std::make_unique<Sites>(*this)) {}

AddressSpace::AddressSpace(pid_t pid, const AddressSpace& parent, const Memory& memory)
    : AddressSpace(pid, parent.modules_, memory) {
  by_end_ = parent.by_end_;
  version_ = parent.version_;
}

AddressSpace::~AddressSpace() = default;

bool AddressSpace::read_maps() {
  std::ifstream maps(fmt::format("/proc/{}/maps", process_.pid));
  std::map<uint64_t, Region> now;
  for (std::string line; std::getline(maps, line);) {
    if (std::optional<Region> region = code_in_line(line)) now[region->end] = *region;
  }
  if (now.empty()) return false;
  std::vector<Region> gone;
  for (auto& [end, mapped] : by_end_) {
    const auto same = now.find(end);
    if (same != now.end() && same->second == mapped.region) {
      now.erase(same);
      if (!mapped.module || !mapped.module->has_changed()) continue;
      // Whether the process has loaded it anew cannot be told. The old stamp keeps it closed.
      mapped = {mapped.region, mapped.module->stamp()};
      sites_->forget(mapped.region.start, end);
      ++version_;
    } else {
      gone.push_back(mapped.region);
    }
  }
  for (const Region& region : gone) unmap(region.start, region.end);
  for (const auto& [end, region] : now) map(region);
  return true;
}

void AddressSpace::map(const Region& region) {
  if (region.end <= region.start) return;
  unmap(region.start, region.end);
  Mapped mapped{in_plain_form(region)};
  mapped.stamp = FileStamp::of(process_.pid, mapped.region);
  if (!mapped.region.path.empty()) ++version_;
  by_end_.emplace(region.end, std::move(mapped));
}

void AddressSpace::unmap(uint64_t start, uint64_t end) {
  auto at = by_end_.upper_bound(start);
  if (at == by_end_.end() || at->second.region.start >= end) return;
  sites_->forget(start, end);
  while (at != by_end_.end() && at->second.region.start < end) {
    const Mapped old = std::move(at->second);
    at = by_end_.erase(at);
    if (!old.region.path.empty()) ++version_;
    if (old.region.start < start) by_end_.emplace(start, old).first->second.region.end = start;
    if (old.region.end > end) {
      Region& rest = by_end_.emplace(old.region.end, old).first->second.region;
      rest.file_offset += end - rest.start;
      rest.start = end;
    }
  }
}

AddressSpace::Located AddressSpace::open(Mapped& mapped) {
  const Region& region = mapped.region;
  if (!mapped.module && !region.path.empty()) {
    mapped.module = modules_.open(process_, region, mapped.stamp);
    std::optional<uint64_t> bias = mapped.module->layout().bias_of(region.extent());
    // A part of a known file that is not its code has no name.
    if (!bias && mapped.module->file()) {
      mapped = {{region.start, region.end}};
      return {nullptr, 0};
    }
    mapped.bias = bias.value_or(region.start - region.file_offset);
  }
  return {mapped.module.get(), mapped.bias};
}

void AddressSpace::for_each_module(const std::function<bool(std::string_view path)>& is_wanted,
                                   const std::function<void(const Module&, uint64_t bias)>& take) {
  std::set<std::pair<const Module*, uint64_t>> taken;
  for (auto& [end, mapped] : by_end_) {
    if (mapped.region.path.empty() || !is_wanted(mapped.region.path)) continue;
    const auto [module, bias] = open(mapped);
    if (module != nullptr && taken.emplace(module, bias).second) take(*module, bias);
  }
}

bool AddressSpace::has_code_at(uint64_t address) const {
  const auto at = by_end_.upper_bound(address);
  return at != by_end_.end() && at->second.region.start <= address;
}

std::pair<uint64_t, uint64_t> AddressSpace::bounds_of_code() const {
  if (by_end_.empty()) return {};
  return {by_end_.begin()->second.region.start, by_end_.rbegin()->first};
}

bool AddressSpace::still_maps(std::span<const Module* const> modules) const {
  return std::ranges::all_of(by_end_, [&](const auto& each) {
    const auto& [region, stamp, module, bias] = each.second;
    if (!module || region.is_vdso() || std::ranges::find(modules, module.get()) == modules.end())
      return true;
    if (module->layout().has_build_id)
      return is_loaded(module->layout(), bias, memory()).value_or(false);
    return !module->has_changed() && is_still_mapped(process_.pid, region);
  });
}

std::optional<AddressSpace::Located> AddressSpace::locate(uint64_t address) {
  if (!has_code_at(address)) return {};
  return open(by_end_.upper_bound(address)->second);
}

std::string AddressSpace::code_at(uint64_t address, size_t count) {
  const std::optional<Located> located = locate(address);
  if (!located) return {};
  if (located->module != nullptr && located->module->file()) {
    const Extent extent = located->module->layout().from(address - located->bias);
    return bytes_at(located->module->file(), extent.offset, std::min(count, extent.size));
  }
  std::string bytes(std::min(count, by_end_.upper_bound(address)->first - address), '\0');
  bytes.resize(memory().read(address, bytes));
  return bytes;
}

}  // namespace furrow::unwind
