#pragma once

#include <furrow/reader.h>

#include <span>

#include "trace/trace.h"

namespace furrow::reader {

// Shows `visit` all that the trace's filter keeps. Returns false if it asked to stop.
bool visit_events(trace::Trace& trace, std::span<const furrow_track> tracks, furrow_visitor visit,
                  void* user);

}  // namespace furrow::reader
