#pragma once

#include <map>
#include <vector>

#include "import/nsight/session.h"
#include "record/symbols/module_symbols.h"

namespace furrow::import::nsight {

// A table of stacks, with a row for each frame.
class CallChains {
 public:
  struct Stack {
    trace::CallStackId id{};
    trace::ThreadState state{};
  };

  CallChains(Session& session, const std::string& table);

  // Ids must not decrease. The stack refines the state, as it does for Furrow's own samples.
  Stack of(int64_t id, trace::ThreadState state);

 private:
  struct Frame {
    symbols::Code code;
    trace::FrameId id{};
  };

  const Frame& frame_of_row();
  symbols::Code code_of_row();

  Session& session_;
  Table table_;
  Column id_ = table_.column("id");
  Column symbol_ = table_.column("symbol");
  Column module_ = table_.column("module");
  Column is_kernels_ = table_.column("kernelMode");
  Column is_unresolved_ = table_.column("unresolved");
  Column depth_ = table_.column("stackDepth");
  std::map<std::array<int64_t, 2>, Frame> frames_;  // by symbol and module
  std::optional<int64_t> last_id_;
  trace::CallStackId last_stack_{};
  std::vector<const symbols::Code*> codes_;  // of that one, innermost first
};

}  // namespace furrow::import::nsight
