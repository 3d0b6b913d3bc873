#include "record/unwind/sites.h"

#include "record/unwind/machine.h"

namespace furrow::unwind {
namespace {

// Enough for a call before an address, and for a trampoline after it.
constexpr size_t kBytesAfter = 12;

// The dynamic loader's first function has no table.
bool is_near_entry(const Site& site) {
  constexpr uint64_t kLongestEntry = 128;
  if (site.module == nullptr || site.module->layout().entry == 0) return false;
  return site.address - site.module->layout().entry <= kLongestEntry;
}

// Where the code goes, if all that it does is go elsewhere, as a PLT's entry does.
std::optional<Value> target_of_stub(CodeReader& code, uint64_t pc) {
  constexpr int kLongestStub = 6;
  Machine machine;
  for (int count = 0; count < kLongestStub; ++count) {
    const Instruction instruction = code.at(pc);
    if (instruction.flow == Instruction::Flow::kJump) {
      const Value target = machine.value_of(instruction.target);
      if (target.base == kConstant && target.is_loaded) return target;
    }
    if (instruction.flow != Instruction::Flow::kNext) break;
    machine.run(instruction);
    pc += instruction.length;
  }
  return {};
}

}  // namespace

void Sites::begin_sample() {
  constexpr size_t kMostSites = 8192;
  if (sites_.size() + exits_.size() > kMostSites) forget(0, UINT64_MAX);
  ++samples_;
  code_.begin_sample();
}

void Sites::forget(uint64_t start, uint64_t end) {
  std::erase_if(sites_, [&](auto& each) {
    const Site& site = each.second.site;
    site.known_callee = 0;
    return site.pc >= start && site.pc <= end;
  });
  exits_.clear();
}

const Site* Sites::examine(uint64_t pc, bool has_called) {
  const uint64_t inside = pc - (has_called ? 1 : 0);
  const std::optional<AddressSpace::Located> located = space_.locate(pc);
  if (!located || pc >> 63 != 0) return nullptr;
  const auto [place, is_new] = sites_.try_emplace(key_of(pc, has_called));
  Kept& kept = place->second;
  if (std::exchange(kept.sample, samples_) == samples_ && !is_new) return &kept.site;

  const size_t before = has_called && space_.has_code_at(pc - kLongestCall) ? kLongestCall : 0;
  const std::string bytes = space_.code_at(pc - before, before + kBytesAfter);
  if (!is_new && bytes == kept.generated) return &kept.site;

  Site& site = kept.site = {pc, located->module, inside - located->bias};
  if (before != 0 && bytes.size() >= before) {
    const std::optional<Value> callee = call_before(pc, std::string_view(bytes).substr(0, before));
    site.can_be_returned_to = callee.has_value();
    site.callee = callee.value_or(Value{});
  }
  find_rules(site, *located, has_called,
             std::string_view(bytes).substr(std::min(before, bytes.size())));
  kept.generated.clear();
  // What could not be worked out in full is looked at again, as if its code had changed.
  if (located->module == nullptr) kept.generated = bytes;
  if (bytes.empty() || (site.source == Site::Source::kFramePointer && code_.is_spent()))
    kept.generated = "?";
  return &site;
}

std::optional<Value> Sites::call_before(uint64_t pc, std::string_view bytes) {
  const auto of_length = [&](size_t length) -> std::optional<Value> {
    const Instruction call = decode(bytes.substr(bytes.size() - length), pc - length);
    if (call.flow != Instruction::Flow::kCall || call.length != length) return {};
    if (call.target.is_offset_from(kConstant) && !space_.has_code_at(call.target.offset)) return {};
    return call.target;
  };
  std::optional<Value> target = of_length(kUsualCall);
  for (size_t length = kLongestCall; !target && length >= kShortestCall; --length)
    target = of_length(length);
  return target;
}

void Sites::find_rules(Site& site, const AddressSpace::Located& located, bool has_called,
                       std::string_view code) {
  static const auto kOfSignal = std::make_shared<const FrameRules>(signal_frame_rules());
  static const auto kOfFramePointer = std::make_shared<const FrameRules>(frame_pointer_rules());

  // Returns go to these though they have made no call.
  const bool is_signal = is_signal_return(code);
  const bool is_context = has_called && !site.can_be_returned_to && is_context_return(code);
  if (is_signal || is_context) site.address = site.pc - located.bias;

  if (located.module != nullptr)
    site.rules = space_.modules().rules_at(*located.module, site.address);
  if (site.rules) {
    site.function = site.rules->start;
    site.start = site.rules->start + located.bias;
    site.end = site.rules->end + located.bias;
    site.row = &site.rules->row_at(site.address);
    site.is_context_root = is_context && site.pc - site.start <= 4;  // a NOP may come first
    site.is_root = site.is_context_root || site.row->return_address.kind == Rule::Kind::kUndefined;
  }
  if (is_signal) {
    site.rules = kOfSignal;
    site.row = kOfSignal->rows.data();
    site.is_root = false;
  }
  // Go starts a goroutine as if its root had called it.
  if (site.is_root || (site.rules && site.rules->is_signal_frame)) site.can_be_returned_to = true;
  if (site.rules || (has_called && !site.can_be_returned_to)) return;

  std::optional<FrameRules> found = rules_from_code(code_, site.pc, has_called);
  site.is_root = !found && is_near_entry(site);
  site.source = found ? Site::Source::kCode : Site::Source::kFramePointer;
  site.rules = found ? std::make_shared<FrameRules>(std::move(*found)) : kOfFramePointer;
  site.row = site.rules->rows.data();
}

const FrameSize& Sites::frame_size_of(const Site& site) {
  if (!site.frame_size) site.frame_size = frame_size_at(code_, site.start, site.end, site.pc);
  return *site.frame_size;
}

std::optional<uint64_t> Sites::address_of(const Value& target) {
  if (target.base != kConstant) return {};
  return target.is_loaded ? space_.memory().at<uint64_t>(target.offset) : target.offset;
}

const Sites::Exits& Sites::exits_of(uint64_t entry) {
  const auto [place, is_new] = exits_.try_emplace(entry);
  Exits& exits = place->second;
  if (!is_new) return exits;
  if (const std::optional<Value> target = target_of_stub(code_, entry)) {
    exits.targets = {*target};
    return exits;
  }
  const auto located = space_.locate(entry);
  const auto rules = located && located->module != nullptr
                         ? space_.modules().rules_at(*located->module, entry - located->bias)
                         : nullptr;
  if (!rules) return exits = {.targets = {Value{}}};
  exits = {rules->start + located->bias, rules->end + located->bias};
  for (uint64_t pc = exits.start; pc < exits.end;) {
    const Instruction instruction = code_.at(pc);
    const Value& target = instruction.target;
    if (code_.is_spent()) {
      exits.targets.emplace_back();
      break;
    }
    if (instruction.flow == Instruction::Flow::kJump ||
        instruction.flow == Instruction::Flow::kBranch) {
      // An indirect jump from within a frame is a switch, and no tail call.
      const Rule& cfa = rules->row_at(pc - located->bias).cfa;
      const bool leaves = target.is_offset_from(kConstant)
                              ? target.offset < exits.start || target.offset >= exits.end
                              : cfa.base == kStackPointer && cfa.offset == kBytesPushedByCall;
      if (leaves && std::ranges::find(exits.targets, target) == exits.targets.end())
        exits.targets.push_back(target);
    }
    pc += std::max<uint64_t>(instruction.length, 1);
  }
  return exits;
}

Sites::Reach Sites::follow_call(const Site& caller, const Site& callee) {
  constexpr size_t kMostTargets = 32;
  constexpr uint64_t kStubBytes = 24;
  Reach reach = Reach::kNo;
  std::vector<Value> targets = {caller.callee};
  for (size_t at = 0; at < targets.size(); ++at) {
    const std::optional<uint64_t> entry = address_of(targets[at]);
    if (entry && callee.is_in_function(*entry)) {
      caller.known_callee = callee.start;
      return Reach::kYes;
    }
    if (!entry || (!callee.has_function() && callee.pc - *entry < kStubBytes)) {
      reach = std::max(reach, at == 0 ? Reach::kPerhaps : Reach::kUnlikely);
      continue;
    }
    for (const Value& next : exits_of(*entry).targets) {
      if (std::ranges::find(targets, next) != targets.end()) continue;
      if (targets.size() == kMostTargets) return Reach::kUnlikely;
      targets.push_back(next);
    }
  }
  return reach;
}

std::vector<uint64_t> Sites::calls_in_callee_of(const Site& caller) {
  std::optional<uint64_t> entry = address_of(caller.callee);
  if (entry && exits_of(*entry).end == 0) entry = address_of(exits_of(*entry).targets.front());
  if (!entry) return {};
  std::vector<uint64_t> calls;
  const Exits& function = exits_of(*entry);
  for (uint64_t pc = function.start; pc < function.end && !code_.is_spent();) {
    const Instruction instruction = code_.at(pc);
    pc += std::max<uint64_t>(instruction.length, 1);
    if (instruction.flow == Instruction::Flow::kCall) calls.push_back(pc);
  }
  return calls;
}

}  // namespace furrow::unwind
