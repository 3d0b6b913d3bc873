// The functions of furrow/reader.h. No exception leaves them.

#include <furrow/reader.h>

#include <new>

#include "base/error.h"
#include "base/text.h"
#include "trace/c_reader/catalogue.h"
#include "trace/c_reader/filter.h"
#include "trace/c_reader/samples.h"
#include "trace/c_reader/visits.h"
#include "trace/read/replay.h"

struct furrow_reader {
  explicit furrow_reader(const char* path) : trace(path), catalogue(trace) {}

  furrow::trace::Trace trace;
  furrow::reader::Catalogue catalogue;
  bool is_reading = false;
};

namespace furrow::reader {
namespace {

thread_local std::string last_message;
thread_local const char* last_error = "";

void remember_error(const char* message) noexcept {
  try {
    last_message = to_utf8(message);
    last_error = last_message.c_str();
  } catch (const std::bad_alloc&) {
    last_error = "there is not enough memory";
  }
}

template <typename Result, typename Work>
Result or_else(Result failure, Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    remember_error(error.what());
    return failure;
  }
}

template <typename Item>
const Item* item_of(const furrow_reader* reader, std::vector<Item> Catalogue::* list,
                    size_t index) {
  if (reader == nullptr || index >= (reader->catalogue.*list).size()) return nullptr;
  return &(reader->catalogue.*list)[index];
}

int read_with(const char* function, furrow_reader* reader, const furrow_filter* filter,
              bool has_visitor, const std::function<void()>& read) {
  if (reader == nullptr || !has_visitor)
    throw Error("{} needs a reader and a visitor, and one of them is NULL", function);
  if (reader->is_reading)
    throw Error("this reader is being read already; open the trace again to read it twice at once");
  reader->trace.set_filter(filter == nullptr ? trace::Filter{} : checked_filter(*filter));

  reader->is_reading = true;
  const int result = or_else(FURROW_READ_FAILED, [&] {
    auto outcome = FURROW_READ_DONE;
    try {
      read();
    } catch (const Stopped&) {
      outcome = FURROW_READ_STOPPED;
    }
    reader->catalogue.copy_notices(reader->trace);
    return outcome;
  });
  reader->is_reading = false;
  return result;
}

}  // namespace
}  // namespace furrow::reader

using furrow::Error;
using namespace furrow::reader;

const char* furrow_reader_error() { return last_error; }

furrow_reader* furrow_reader_open(const char* path) {
  return or_else<furrow_reader*>(nullptr, [path] {
    if (path == nullptr) throw Error("furrow_reader_open needs a path, and it is NULL");
    return new furrow_reader(path);
  });
}

void furrow_reader_close(furrow_reader* reader) { delete reader; }

const furrow_run* furrow_reader_run(const furrow_reader* reader) {
  return reader == nullptr ? nullptr : &reader->catalogue.run;
}

const furrow_process* furrow_reader_process(const furrow_reader* reader, size_t index) {
  return item_of(reader, &Catalogue::processes, index);
}

const furrow_track* furrow_reader_track(const furrow_reader* reader, size_t index) {
  return item_of(reader, &Catalogue::tracks, index);
}

const furrow_process* furrow_reader_sampled_process(const furrow_reader* reader, size_t index) {
  return item_of(reader, &Catalogue::sampled_processes, index);
}

const furrow_track* furrow_reader_sampled_track(const furrow_reader* reader, size_t index) {
  return item_of(reader, &Catalogue::sampled_tracks, index);
}

bool furrow_reader_is_complete(const furrow_reader* reader) {
  return reader != nullptr && reader->trace.is_complete();
}

const furrow_notice* furrow_reader_notice(const furrow_reader* reader, size_t index) {
  return item_of(reader, &Catalogue::notices, index);
}

int furrow_reader_read(furrow_reader* reader, const furrow_filter* filter, furrow_visitor visit,
                       void* user) {
  return or_else<int>(FURROW_READ_FAILED, [&] {
    return read_with("furrow_reader_read", reader, filter, visit != nullptr, [&] {
      Visits visits(reader->catalogue.tracks, visit, user);
      furrow::trace::replay(reader->trace, visits);
    });
  });
}

int furrow_reader_read_samples(furrow_reader* reader, const furrow_filter* filter,
                               furrow_sample_visitor visit, void* user) {
  return or_else<int>(FURROW_READ_FAILED, [&] {
    return read_with("furrow_reader_read_samples", reader, filter, visit != nullptr, [&] {
      visit_samples(reader->trace, reader->catalogue.sampled_tracks, visit, user);
    });
  });
}
