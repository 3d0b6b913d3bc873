// Compares the table of ranges with a plain list, at both ends of the address space.
#include <rocprofiler-sdk/cxx/codeobj/segment.hpp>

#undef NDEBUG
#include <cassert>

#if defined(AMD_COMGR_H_) || defined(_LIBDW_H)
#error "segment.hpp must need neither comgr nor libdw"
#endif

using namespace rocprofiler::sdk::codeobj::segment;

namespace {

constexpr uint64_t kSpan = 64;

marker_id_t owner(const CodeobjTableTranslator& table, uint64_t address) {
  try {
    return table.find_codeobj_in_range(address).id;
  } catch (const std::out_of_range&) {
    return 0;
  }
}

void compare_with_list(uint64_t base) {
  std::mt19937_64 random(1);
  CodeobjTableTranslator table;
  std::vector<marker_id_t> owners(kSpan);
  for (marker_id_t id = 1; id < 300; ++id) {
    const uint64_t first = random() % kSpan, size = std::min(1 + random() % 8, kSpan - first);
    std::set<marker_id_t> overlapped(&owners[first], &owners[first] + size);
    overlapped.erase(0);
    const address_range_t range{base + first, size, id};
    if (random() % 3 == 0) {
      const bool removed = table.remove(range);
      assert(removed == !overlapped.empty());
      for (const marker_id_t gone : overlapped) {
        std::replace(owners.begin(), owners.end(), gone, marker_id_t{0});
      }
    } else {
      const bool inserted = table.insert(range).second;
      assert(inserted == overlapped.empty());
      if (inserted) std::fill_n(&owners[first], size, id);
    }
    for (uint64_t at = 0; at < kSpan; ++at) assert(owner(table, base + at) == owners[at]);
  }
  const uint64_t address = table.begin()->addr;
  assert(owner(table, address) != 0);
  table.clear();
  assert(owner(table, address) == 0);
}

}  // namespace

int main() {
  compare_with_list(0);
  compare_with_list(0 - kSpan);
  std::cout << "done\n";
}
