#include "trace/read/known_operators.h"

#include <array>
#include <string>

namespace furrow::trace {

std::string_view advice_on_waiting_in(std::string_view name) {
  constexpr auto kAdvice = std::to_array<std::pair<std::string_view, std::string_view>>({
      {" aten::item aten::_local_scalar_dense ",
       "`.item()`, `float()` and `int()` of a tensor wait for the device. Keep the value in a "
       "tensor, and read it only every so many steps."},
      {" aten::is_nonzero aten::equal aten::allclose ",
       "Testing a tensor, as in `if tensor:`, waits for the device as `.item()` does. Choose with "
       "`torch.where`, or test only every so many steps."},
      {" aten::to aten::_to_copy aten::copy_ ",
       "`.to()`, `.cpu()`, `.cuda()` and `.copy_()` between host and device wait for the device. "
       "Pass `non_blocking=True` and use pinned memory, or make the tensor on the device."},
      {" aten::nonzero aten::masked_select aten::index aten::index_put_ aten::where aten::_unique2 "
       "aten::unique_consecutive aten::unique_dim aten::bincount aten::repeat_interleave ",
       "The host needs a size that depends on the data, as for `.nonzero()` or indexing by a mask, "
       "or has to send an index. Use fixed shapes and `torch.where`, with indices on the device."},
  });
  const std::string word = ' ' + std::string(name) + ' ';
  for (const auto& [names, advice] : kAdvice) {
    if (names.find(word) != std::string_view::npos) return advice;
  }
  return {};
}

}  // namespace furrow::trace
