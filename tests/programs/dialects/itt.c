#define INTEL_ITTNOTIFY_API_PRIVATE /* for __itt_api_version */
#include <ittnotify.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

/* Made before the first call that loads a collector. */
static __itt_domain* early;
static __itt_string_handle* early_name;
static __itt_counter early_counter;

#define TEXT __itt_string_handle_create
#define BEGIN(domain, name) __itt_task_begin(domain, __itt_null, __itt_null, TEXT(name))

static void task(const char* name) {
  BEGIN(early, name);
  __itt_task_end(early);
}

static void tasks(void) {
  __itt_task_begin(early, __itt_null, __itt_null, early_name);
  __itt_domain *again = __itt_domain_create("early"), *other = __itt_domain_create("other");
  for (int round = 0; round < 3; ++round) {
    BEGIN(again, "inner");
    BEGIN(other, "crossing");
    __itt_task_end(early);
    __itt_task_end(other);
  }
  __itt_task_begin_fn(early, __itt_null, __itt_null, (void*)task);
  __itt_task_end(early);
  __itt_task_end(again);
  __itt_marker(other, __itt_null, TEXT("marker"), __itt_scope_global);
  __itt_thread_set_name("boss");
}

static void if_collected(void) {
  if (__itt_api_version()) task("heard");
}

static void* end_overlapped(void* id) {
  __itt_task_end_overlapped(early, *(__itt_id*)id);
  return NULL;
}

static void overlapped(void) {
  __itt_id one = __itt_id_make(&early, 1);
  const __itt_id two = __itt_id_make(&early, 2);
  for (int round = 0; round < 20; ++round) {
    pthread_t thread;
    __itt_task_begin_overlapped(early, one, __itt_null, TEXT("one"));
    __itt_task_begin_overlapped(early, two, __itt_null, TEXT("two"));
    pthread_create(&thread, NULL, end_overlapped, &one);
    pthread_join(thread, NULL);
    __itt_task_end_overlapped(early, two);
  }
  __itt_region_begin(early, one, __itt_null, TEXT("region"));
  __itt_region_end(early, one);
}

static void frames(void) {
  __itt_frame_begin_v3(early, NULL);
  __itt_frame_begin_v3(early, NULL);
  __itt_frame_end_v3(early, NULL);

  __itt_domain* submitted = __itt_domain_create("submitted");
  task("before");
  const __itt_timestamp begin = __itt_get_timestamp();
  task("inside");
  const __itt_timestamp end = __itt_get_timestamp();
  task("after");
  __itt_frame_submit_v3(submitted, NULL, begin, end);
}

static void events(void) {
  const __itt_event event = __itt_event_create("event and more", 5);
  __itt_event_start(event);
  task("before");
  __itt_event_start(event);
  task("inside");
  __itt_event_end(event);
}

static void nested_events(void) {
  const __itt_event event = __itt_event_create("event", 5);
  for (int never_ended = 0; never_ended < 1000; ++never_ended) __itt_event_start(event);
  task("before");
  __itt_event_start(event);
  task("outer");
  __itt_pause();
  __itt_event_start(event);
  __itt_resume();
  __itt_event_start(event);
  task("inner");
  __itt_event_end(event);
  __itt_event_end(event);
  __itt_pause();
  __itt_event_end(event);
}

static void frames_across_fork(void) {
  __itt_frame_begin_v3(early, NULL);
  if (fork() == 0) {
    __itt_frame_begin_v3(early, NULL);
    __itt_frame_end_v3(early, NULL);
    _exit(0);
  }
  wait(NULL);
  __itt_frame_end_v3(early, NULL);
}

static void counter_again(void) {
  for (int round = 0; round < 2; ++round) {
    const __itt_counter counter = __itt_counter_create_typed("n", NULL, __itt_metadata_u16);
    __itt_counter_dec(counter);
    __itt_counter_destroy(counter);
  }
}

static void counters(void) {
  __itt_counter_inc(early_counter);
  __itt_counter_inc_delta(__itt_counter_create("items", "early"), 10);
  __itt_counter_dec(early_counter);
  __itt_counter_dec_delta_v3(early, TEXT("items"), 4);

  float heat = -1.5f;
  const __itt_counter real = __itt_counter_create_typed("heat", NULL, __itt_metadata_float);
  __itt_counter_set_value(real, &heat);
  __itt_counter_inc(real);
  int16_t level = -3;
  __itt_counter_set_value_v3(__itt_counter_create_v3(early, "level", __itt_metadata_s16), &level);
}

static void metadata(void) {
  int32_t shape[] = {3, -4};
  BEGIN(early, "task");
  __itt_metadata_add(early, __itt_null, TEXT("shape"), __itt_metadata_s32, 2, shape);
  __itt_metadata_str_add(early, __itt_null, TEXT("file"), "in.dat and more", 6);
  __itt_metadata_str_add_with_scope(early, __itt_scope_task, TEXT("whole"), "all of it", 0);
  __itt_formatted_metadata_add(early, TEXT("%s=%d"), "n", 7);
  __itt_task_end(early);
}

static void control(void) {
  task("first");
  __itt_resume();
  BEGIN(early, "straddles");
  __itt_pause();
  task("paused");
  __itt_task_begin_overlapped(early, __itt_null, __itt_null, TEXT("paused"));
  __itt_task_end(early);
  __itt_resume();
  __itt_task_end_overlapped(early, __itt_null);
  __itt_pause_scoped(__itt_collection_scope_offload);
  task("resumed");
  __itt_detach();
  __itt_resume();
  task("detached");
}

static void bad_input(void) {
  __itt_task_begin(early, __itt_null, __itt_null, NULL);
  __itt_task_end(early);
  __itt_task_end(early);
  __itt_task_begin_ptr(NULL, __itt_null, __itt_null, early_name);
  __itt_task_end_ptr(NULL);
  __itt_task_end_overlapped(early, __itt_null);
  __itt_frame_end_v3(early, NULL);
  __itt_frame_submit_v3(early, NULL, 5, 3);
  __itt_event_start(999);
  __itt_counter_inc(NULL);
  __itt_counter_set_value(early_counter, NULL);
  __itt_metadata_add(early, __itt_null, early_name, __itt_metadata_u64, 1, NULL);
  __itt_task_begin_ex(early, NULL, 1234, __itt_null, __itt_null, TEXT("own time"));
  __itt_task_end_ex(early, NULL, 5678);
}

#ifdef AS_LIBRARY
__attribute__((visibility("default"))) void in_library(void) {
  early = __itt_domain_create("early");
  task("in library");
  __itt_counter_inc(__itt_counter_create("items", "early"));
}
#else
__attribute__((weak)) void in_library(void);

static void two_copies(void) {
  BEGIN(early, "in program");
  __itt_counter_inc(early_counter);
  in_library();
  __itt_task_end(early);
}

int main(int argc, char** argv) {
  const struct scenario all[] = {SCENARIO(tasks),         SCENARIO(if_collected),
                                 SCENARIO(overlapped),    SCENARIO(frames),
                                 SCENARIO(events),        SCENARIO(counters),
                                 SCENARIO(metadata),      SCENARIO(control),
                                 SCENARIO(bad_input),     SCENARIO(two_copies),
                                 SCENARIO(nested_events), SCENARIO(frames_across_fork),
                                 SCENARIO(counter_again), {0}};
  (void)argc;
  early = __itt_domain_create("early");
  early_name = TEXT("early name");
  early_counter = __itt_counter_create("items", "early");
  return run_scenarios(all, argv + 1);
}
#endif
