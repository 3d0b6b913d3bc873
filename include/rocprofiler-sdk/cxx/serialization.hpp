// cereal's `save` for records, payloads, agents and name tables. Part of Furrow; MIT licence.
#pragma once

#include <rocprofiler-sdk/cxx/details/save_agents.hpp>
#include <rocprofiler-sdk/cxx/details/save_counters.hpp>
#include <rocprofiler-sdk/cxx/details/save_gpu.hpp>
#include <rocprofiler-sdk/cxx/details/save_tracing.hpp>

// Tools count on this header for the rest.
#include <cereal/archives/binary.hpp>
#include <cereal/archives/json.hpp>
#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/atomic.hpp>
#include <cereal/types/bitset.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/complex.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/functional.hpp>
#include <cereal/types/list.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/queue.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/stack.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/unordered_set.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>

#if __has_include(<perfetto.h>)
#include <rocprofiler-sdk/cxx/perfetto.hpp>
#endif

ROCPROFILER_SDK_CEREAL_NAMESPACE_BEGIN

// The fork of cereal that AMD builds with has these names. Look-up follows a using-directive only
// when it finds nothing else, so with that fork its own archives are chosen.
namespace furrow_stock {
using MinimalJSONOutputArchive = JSONOutputArchive;
using PrettyJSONOutputArchive = JSONOutputArchive;
}  // namespace furrow_stock
using namespace furrow_stock;

ROCPROFILER_SDK_CEREAL_NAMESPACE_END
