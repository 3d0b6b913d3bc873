/* Reads Furrow's traces, from C11 or C++11. Link with furrow::reader, or -lfurrow-reader.
 *
 * Programs built with this header keep working with later libraries. A struct that starts with
 * `size` may grow at its end, and an enumeration may gain values; nothing else changes.
 *
 * Text is valid UTF-8 and never NULL. Times are nanoseconds on one clock for the whole trace.
 * One thread at a time may use a reader. Different readers are independent. */
#ifndef FURROW_READER_H
#define FURROW_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct furrow_reader furrow_reader;

typedef struct furrow_run {
  size_t size;
  const char* const* command; /* ends with NULL */
  const char* host;
  uint64_t unix_time_ns; /* of its start */
  uint64_t start_ns;
  uint64_t end_ns;
  int32_t exit_status; /* -1 if a signal ended the command, or its end was not seen */
  int32_t signal;      /* that ended it, or 0 */
} furrow_run;

enum {
  FURROW_NOTICE_INFO = 0,
  FURROW_NOTICE_WARNING = 1, /* something is missing that cannot be counted */
  FURROW_NOTICE_MISUSE = 2,  /* the count is of wrong calls */
  FURROW_NOTICE_DROPPED = 3, /* the count is of lost events */
  FURROW_NOTICE_DAMAGE = 4   /* the trace is not complete */
};

typedef struct furrow_notice {
  size_t size;
  const char* key;
  const char* message;
  uint64_t count;
  int32_t severity; /* FURROW_NOTICE_* */
} furrow_notice;

/* One program image: a process that calls exec is two of these, with one pid. */
typedef struct furrow_process {
  size_t size;
  size_t index;
  const char* name;
  const char* const* command; /* ends with NULL */
  uint64_t start_ns;
  uint64_t end_ns; /* its last known time */
  uint32_t pid;
  const char* host;
  int32_t rank; /* in its job, or -1 */
  /* Of a sampled process; else "" and 0. */
  const char* sampling_way; /* "perf events", "ptrace" or "/proc" */
  uint64_t sample_period_ns;
} furrow_process;

enum {
  FURROW_TRACK_THREAD = 0,
  FURROW_TRACK_QUEUE = 1, /* of a device */
  FURROW_TRACK_MEMORY = 2 /* a device's allocations */
};

/* A thread, or one of a device's tracks. */
typedef struct furrow_track {
  size_t size;
  size_t index;
  const furrow_process* process;
  const char* name;
  uint64_t queue; /* 0 is the device's copy engines */
  int32_t device; /* -1 for a thread */
  int32_t type;   /* FURROW_TRACK_* */
  uint32_t tid;
  /* The same thread in the other list, of those with events or those with samples; or NULL. */
  const struct furrow_track* twin;
} furrow_track;

/* What a name comes with, such as "scope", "category" or "color". */
typedef struct furrow_tag {
  const char* key;
  const char* value;
} furrow_tag;

enum {
  FURROW_ARG_UNSIGNED = 0, /* value.u */
  FURROW_ARG_SIGNED = 1,   /* value.i */
  FURROW_ARG_ADDRESS = 2,  /* value.u */
  FURROW_ARG_LINK = 3, /* value.u; a process's events with the same one follow from each other */
  FURROW_ARG_REAL = 4  /* value.d */
};

typedef struct furrow_arg {
  const char* name;
  union {
    uint64_t u;
    int64_t i;
    double d;
  } value;
  int32_t type; /* FURROW_ARG_* */
} furrow_arg;

enum {
  FURROW_EVENT_RANGE = 0,
  FURROW_EVENT_MARK = 1,
  FURROW_EVENT_COUNTER = 2 /* its first argument is the new value */
};

typedef struct furrow_event {
  size_t size;
  const furrow_track* track;
  const char* domain;
  const char* name;
  const char* op;   /* the API's word for the operation */
  const char* kind; /* a finer word, or "" */
  uint64_t start_ns;
  uint64_t end_ns;
  uint64_t self_ns;     /* as its thread's innermost range; all its time if it has no depth */
  uint64_t correlation; /* shared in a process by a call and its device work, or 0 */
  const furrow_tag* tags;
  size_t tag_count;
  const furrow_arg* args;
  size_t arg_count;
  int64_t depth;   /* 0 for an outermost range; -1 for an event that does not nest */
  int32_t type;    /* FURROW_EVENT_* */
  bool unfinished; /* its end was never seen, and end_ns is the last known time */
} furrow_event;

/* A frame of a sampled stack, and through `caller` the rest of that stack. */
typedef struct furrow_frame {
  size_t size;
  const struct furrow_frame* caller; /* NULL for the outermost */
  const char* function;              /* "" if it has no name */
  const char* module;
  const char* file;     /* "" if it is not known */
  const char* language; /* "native" or "python" */
  const char* layer;    /* "program", "system", "runtime", or "marker" for [cut] and [kernel] */
  uint64_t offset;      /* of the function's start in its module */
  uint32_t line;        /* 0 if it is not known */
  bool inlined;         /* into its caller */
} furrow_frame;

enum {
  FURROW_SAMPLE_ON_CPU = 0,
  FURROW_SAMPLE_READY = 1, /* it could run, and was kept off the CPU */
  FURROW_SAMPLE_BLOCKED = 2
};

/* A thread was seen like this at time_ns, which stands for weight_ns of its time before then. */
typedef struct furrow_sample {
  size_t size;
  const furrow_track* track; /* a sampled one */
  const furrow_frame* stack; /* its innermost frame, or NULL if it is not known */
  const char* state; /* "running", "spinning", "ready", or what it was blocked on, as in "lock" */
  uint64_t time_ns;
  uint64_t weight_ns;
  int32_t type; /* FURROW_SAMPLE_* */
} furrow_sample;

/* The part of a trace to read. Zero it and set `size` to its sizeof: a zero keeps everything.
 * Lists of text end with NULL. Patterns are those of `furrow summary`, as in "PME*". */
typedef struct furrow_filter {
  size_t size;
  uint64_t from_ns; /* on the trace's clock; ranges are cut to this time */
  uint64_t to_ns;
  const char* const* domains;
  const char* const* names;    /* patterns */
  const char* const* excluded; /* patterns of names */
  const char* const* tracks;   /* patterns of a tid or a name */
  const uint32_t* pids;
  size_t pid_count;
} furrow_filter;

/* Why this thread's last failed call failed. It lasts until the next failure. */
const char* furrow_reader_error(void);

/* NULL on failure. Damage is no failure: the intact part is read, and a notice tells of the rest.
 */
furrow_reader* furrow_reader_open(const char* path);
void furrow_reader_close(furrow_reader* reader);

/* These last until the reader is closed. An index past the last gives NULL. */
const furrow_run* furrow_reader_run(const furrow_reader* reader);
const furrow_process* furrow_reader_process(const furrow_reader* reader, size_t index);
const furrow_track* furrow_reader_track(const furrow_reader* reader, size_t index);
/* Those two list what has events. These list what has samples, with indices of their own. */
const furrow_process* furrow_reader_sampled_process(const furrow_reader* reader, size_t index);
const furrow_track* furrow_reader_sampled_track(const furrow_reader* reader, size_t index);

/* Reading can find more damage, so these are final only after a reading that was not stopped.
 * A notice lasts until the next reading ends. */
bool furrow_reader_is_complete(const furrow_reader* reader);
const furrow_notice* furrow_reader_notice(const furrow_reader* reader, size_t index);

/* Returns whether to go on. The event and its text last until then; its track lasts longer. It must
 * not throw, jump out, or close the reader. */
typedef bool (*furrow_visitor)(const furrow_event* event, void* user);

enum { FURROW_READ_FAILED = -1, FURROW_READ_DONE = 0, FURROW_READ_STOPPED = 1 };

/* Streams the events that `filter` keeps, or all if it is NULL. Tracks take turns. On each, marks
 * and counters come in order of time, and nested ranges as they end. Returns FURROW_READ_*. */
int furrow_reader_read(furrow_reader* reader, const furrow_filter* filter, furrow_visitor visit,
                       void* user);

/* As a furrow_visitor. The sample and its frames last until it returns. */
typedef bool (*furrow_sample_visitor)(const furrow_sample* sample, void* user);

/* Streams the samples that the filter's times, tracks and pids keep, process by process, and each
 * track's in order of time. Returns FURROW_READ_*. */
int furrow_reader_read_samples(furrow_reader* reader, const furrow_filter* filter,
                               furrow_sample_visitor visit, void* user);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && defined(__cpp_exceptions)
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>

namespace furrow {

/* Owns a reader, and throws std::runtime_error where the C functions fail. */
class Reader {
 public:
  explicit Reader(const std::string& path)
      : reader_(furrow_reader_open(path.c_str()), furrow_reader_close) {
    if (!reader_) throw std::runtime_error(furrow_reader_error());
  }

  furrow_reader* get() const { return reader_.get(); }

  /* `visit` takes a const furrow_event& and returns whether to go on. It may throw. Returns false
   * if it stopped the reading. */
  template <typename Visit>
  bool read(Visit visit, const furrow_filter* filter = nullptr) {
    return stream<furrow_event>(furrow_reader_read, visit, filter);
  }

  /* The same, with a const furrow_sample&. */
  template <typename Visit>
  bool read_samples(Visit visit, const furrow_filter* filter = nullptr) {
    return stream<furrow_sample>(furrow_reader_read_samples, visit, filter);
  }

 private:
  template <typename Item, typename Read, typename Visit>
  bool stream(Read read_items, Visit& visit, const furrow_filter* filter) {
    struct Call {
      Visit& visit;
      std::exception_ptr thrown;
    } call{visit, nullptr};
    const auto pass_on = [](const Item* item, void* user) -> bool {
      try {
        return static_cast<Call*>(user)->visit(*item);
      } catch (...) {
        static_cast<Call*>(user)->thrown = std::current_exception();
        return false;
      }
    };
    const int result = read_items(get(), filter, pass_on, &call);
    if (call.thrown) std::rethrow_exception(call.thrown);
    if (result == FURROW_READ_FAILED) throw std::runtime_error(furrow_reader_error());
    return result == FURROW_READ_DONE;
  }

  std::unique_ptr<furrow_reader, void (*)(furrow_reader*)> reader_;
};

}  // namespace furrow
#endif

#endif
