/* Lists each range of some name that took at least so long: slow_ranges run.furrow 'step*' 2.5 */

#include <furrow/reader.h>
#include <stdio.h>
#include <stdlib.h>

struct search {
  uint64_t origin_ns;
  double least_ms;
};

static bool print_if_slow(const furrow_event* event, void* user) {
  const struct search* search = user;
  const double took_ms = (double)(event->end_ns - event->start_ns) / 1e6;
  if (event->type == FURROW_EVENT_RANGE && took_ms >= search->least_ms) {
    printf("%s took %.3f ms at %.6f s on %s\n", event->name, took_ms,
           (double)(event->start_ns - search->origin_ns) / 1e9, event->track->name);
  }
  return true;
}

static int fail(void) {
  fprintf(stderr, "%s\n", furrow_reader_error());
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fprintf(stderr, "usage: %s TRACE PATTERN MILLISECONDS\n", argv[0]);
    return 2;
  }
  furrow_reader* reader = furrow_reader_open(argv[1]);
  if (reader == NULL) return fail();

  const char* names[] = {argv[2], NULL};
  const furrow_filter filter = {.size = sizeof filter, .names = names};
  struct search search = {furrow_reader_run(reader)->start_ns, strtod(argv[3], NULL)};
  const int result = furrow_reader_read(reader, &filter, print_if_slow, &search);

  const furrow_notice* notice;
  for (size_t at = 0; (notice = furrow_reader_notice(reader, at)) != NULL; ++at) {
    if (notice->severity != FURROW_NOTICE_INFO) fprintf(stderr, "%s\n", notice->message);
  }
  furrow_reader_close(reader);
  return result == FURROW_READ_FAILED ? fail() : 0;
}
