#include "record/symbols/symbolizer.h"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <unordered_map>

#include "record/symbols/module_symbols.h"

namespace furrow::symbols {

class Symbolizer::Module {
 public:
  Module(const std::string& path, std::string_view build_id) {
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
      file_ = File::open(path, O_RDONLY);
    }
    const std::string shown = path.empty() ? "unknown" : path;
    symbols_.emplace(shown, file_);
    // A file that was rebuilt during the run would give wrong names.
    if (!symbols_->build_id().starts_with(build_id)) symbols_.emplace(shown, file_ = File());
  }

  const trace::Place& place_of(uint64_t address) {
    const auto [entry, is_new] = places_.try_emplace(address);
    if (is_new) entry->second = symbols_->place_at(address);
    return entry->second;
  }

 private:
  File file_;
  std::optional<ModuleSymbols> symbols_;
  std::unordered_map<uint64_t, trace::Place> places_;
};

Symbolizer::Symbolizer() = default;
Symbolizer::~Symbolizer() = default;

const trace::Place& Symbolizer::place_of(const std::string& path, const ring::Site& site) {
  constexpr size_t kMaxOpenModules = 64;
  std::pair key(path, std::string(reinterpret_cast<const char*>(site.build_id.data()),
                                  std::min<size_t>(site.build_id_bytes, site.build_id.size())));
  if (modules_.size() == kMaxOpenModules && !modules_.contains(key)) modules_.clear();
  std::unique_ptr<Module>& module = modules_[key];
  if (!module) module = std::make_unique<Module>(path, key.second);
  return module->place_of(site.offset - 1);
}

}  // namespace furrow::symbols
