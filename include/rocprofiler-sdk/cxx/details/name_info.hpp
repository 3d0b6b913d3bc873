// Another path to the same header. Part of Furrow; MIT licence.
#pragma once

#include <rocprofiler-sdk/cxx/name_info.hpp>
