/* Prints all that the reader says of a trace, as JSON Lines: dump TRACE [KEY VALUE]... */

#include <furrow/reader.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void quoted(const char* value) {
  putchar('"');
  for (const unsigned char* at = (const unsigned char*)value; *at != 0; ++at)
    printf(*at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
  putchar('"');
}

static void key(const char* name) {
  putchar(',');
  quoted(name);
  putchar(':');
}

static void text(const char* name, const char* value) {
  key(name);
  quoted(value);
}

static void number(const char* name, int64_t value) {
  key(name);
  printf("%" PRId64, value);
}

#define TEXT(item, field) text(#field, (item)->field)
#define NUMBER(item, field) number(#field, (int64_t)(item)->field)

static void command(const char* const* words) {
  key("command");
  putchar('[');
  for (; *words != NULL; ++words) {
    quoted(*words);
    if (words[1] != NULL) putchar(',');
  }
  putchar(']');
}

static void argument(const furrow_arg* arg) {
  key(arg->name);
  if (arg->type == FURROW_ARG_ADDRESS) {
    printf("\"0x%" PRIx64 "\"", arg->value.u);
  } else if (arg->type == FURROW_ARG_REAL) {
    printf(isfinite(arg->value.d) ? "%.17g" : "\"%g\"", arg->value.d);
  } else if (arg->type == FURROW_ARG_SIGNED) {
    printf("%" PRId64, arg->value.i);
  } else {
    printf("%" PRIu64, arg->value.u);
  }
}

static bool print_event(const furrow_event* event, void* left) {
  static const char* const types[] = {"range", "mark", "counter"};
  printf("{\"type\":\"%s\"", types[event->type]);
  TEXT(event, domain), TEXT(event, name), TEXT(event, op);
  NUMBER(event->track->process, pid), NUMBER(event->track, tid);
  NUMBER(event, start_ns), NUMBER(event, end_ns), NUMBER(event, self_ns);
  NUMBER(event, depth), NUMBER(event, unfinished), NUMBER(event, correlation);
  printf(",\"args\":{\"\":0");
  if (*event->kind != 0) TEXT(event, kind);
  for (size_t at = 0; at < event->tag_count; ++at) text(event->tags[at].key, event->tags[at].value);
  for (size_t at = 0; at < event->arg_count; ++at) argument(&event->args[at]);
  puts("}}");
  return --*(long*)left != 0;
}

static void print_catalogue(const furrow_reader* reader) {
  const furrow_run* run = furrow_reader_run(reader);
  printf("{\"type\":\"run\"");
  command(run->command), TEXT(run, host), NUMBER(run, start_ns), NUMBER(run, end_ns);
  NUMBER(run, unix_time_ns), NUMBER(run, exit_status), NUMBER(run, signal);
  number("complete", furrow_reader_is_complete(reader));
  puts("}");

  const furrow_process* process;
  for (size_t at = 0; (process = furrow_reader_process(reader, at)) != NULL; ++at) {
    printf("{\"type\":\"process\"");
    TEXT(process, name), NUMBER(process, pid), command(process->command);
    puts("}");
  }
  const furrow_track* track;
  for (size_t at = 0; (track = furrow_reader_track(reader, at)) != NULL; ++at) {
    printf("{\"type\":\"thread\"");
    TEXT(track, name), NUMBER(track->process, pid), NUMBER(track, tid);
    if (track->process->rank >= 0) NUMBER(track->process, rank);
    if (track->type != FURROW_TRACK_THREAD) NUMBER(track, device);
    if (track->type == FURROW_TRACK_QUEUE) NUMBER(track, queue);
    text("process", track->process->name);
    puts("}");
  }
  const furrow_notice* notice;
  for (size_t at = 0; (notice = furrow_reader_notice(reader, at)) != NULL; ++at) {
    printf("{\"type\":\"notice\"");
    TEXT(notice, key), TEXT(notice, message), NUMBER(notice, count);
    puts("}");
  }
}

static char** options;

static const char* option(const char* name) {
  for (char** at = options; *at != NULL; at += 2) {
    if (strcmp(*at, name) == 0) return at[1];
  }
  return NULL;
}

static uint64_t number_option(const char* name) {
  return option(name) == NULL ? 0 : strtoull(option(name), NULL, 10);
}

int main(int argc, char** argv) {
  furrow_reader* reader = argc < 2 ? NULL : furrow_reader_open(argv[1]);
  if (reader == NULL) return fputs(furrow_reader_error(), stderr), 1;

  options = argv + 2;
  const uint32_t pid = (uint32_t)number_option("pid");
  struct {
    furrow_filter filter;
    uint64_t later_field;
  } wanted = {{.size = option("size") != NULL ? number_option("size") : sizeof wanted,
               .from_ns = number_option("from"),
               .to_ns = number_option("to"),
               .domains = (const char*[]){option("domain"), NULL},
               .names = (const char*[]){option("name"), NULL},
               .excluded = (const char*[]){option("exclude"), NULL},
               .tracks = (const char*[]){option("thread"), NULL},
               .pids = &pid,
               .pid_count = pid != 0},
              number_option("later")};
  long left = (long)number_option("stop");
  const int result = furrow_reader_read(reader, &wanted.filter, print_event, &left);
  print_catalogue(reader);
  furrow_reader_close(reader);
  if (result == FURROW_READ_FAILED) return fputs(furrow_reader_error(), stderr), 1;
  return result == FURROW_READ_STOPPED ? 3 : 0;
}
