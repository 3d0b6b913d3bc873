/* Lays out dispatch tables, hands them over and calls through them, as its input says:
 *
 *   open LIBRARY                    the runtime for the commands that follow
 *   close
 *   table NAME VERSION N SYMBOL...  a table that ends at a page which cannot be touched
 *   root VERSION N NAME...          HSA's table of tables
 *   register RUNTIME NAME INSTANCE  as rocprofiler-register does
 *   load, unload                    as HSA does for HSA_TOOLS_LIB
 *   call NAME                       every function of the table
 *   changed NAME                    prints the entries that are no longer the runtime's
 *   direct SYMBOL                   one function, as the loader gives it
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "every_call.h"

#define OPERATION(kind, name, symbol, if_result, Result, retval, parameters, declared, passed, \
                  each)                                                                        \
  static void call_##name(void* callee) {                                                      \
    declared each(FILL) LINE("sent", name, each(SHOW))                                         \
        if_result(Result answer =)((Result(*) parameters)callee) passed;                       \
    if_result(LINE("got", name, SHOW(answer)))                                                 \
  }
#define WITH_RESULT(...) __VA_ARGS__
#define NO_RESULT(...)
#include "operations.h"
#undef OPERATION

static void call(const char* wanted, void* function) {
#define OPERATION(kind, name, symbol, ...) \
  if (strcmp(wanted, #symbol) == 0) return call_##name(function);
#include "operations.h"
  ((void (*)(void))function)();
}

typedef struct {
  char* name;
  void* start;
  void** entries;
  char** symbols;
  size_t count;
} Table;

static Table tables[32];
static size_t table_count;
static void* runtime;

static char* word(void) {
  char* text = NULL;
  return scanf("%ms", &text) == 1 ? text : NULL;
}

static size_t number(void) { return strtoul(word(), NULL, 10); }

static Table* table_named(const char* name) {
  for (size_t at = table_count; at-- > 0;) {
    if (strcmp(tables[at].name, name) == 0) return &tables[at];
  }
  abort();
}

static void* guarded(size_t bytes) {
  const size_t room = 1 << 16;
  char* pages = mmap(NULL, 2 * room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + room, room, PROT_NONE);
  return pages + room - bytes;
}

static void make_table(char* name, bool is_root) {
  const bool is_hsa = is_root || strncmp(name, "hsa", 3) == 0;
  const size_t version = number(), count = number(), heading = is_hsa ? 2 : 1;
  const size_t bytes = 8 * (heading + count);
  uint64_t* start = guarded(bytes);
  *start = is_hsa ? bytes << 32 | version : bytes;
  Table table = {name, start, (void**)start + heading, calloc(count, sizeof(char*)), count};
  for (size_t at = 0; at < count; ++at) {
    const char* symbol = table.symbols[at] = word();
    if (strcmp(symbol, "null") == 0) continue;
    table.entries[at] = is_root ? table_named(symbol)->start : dlsym(runtime, symbol);
  }
  tables[table_count++] = table;
}

static void* function_in(const char* variable, const char* name, int scope) {
  const char* path = getenv(variable);
  return dlsym(path != NULL ? dlopen(path, RTLD_LAZY | scope) : RTLD_DEFAULT, name);
}

static void register_table(void) {
  int (*set)(const char*, uint64_t, uint64_t, void**, uint64_t) =
      function_in("ROCPROFILER_REGISTER_LIBRARY", "rocprofiler_set_api_table", RTLD_GLOBAL);
  const char* name = word();
  void* table = table_named(word())->start;
  if (set(name, 60300, number(), &table, 1) != 0) abort();
}

static void go_through(const Table* table, bool is_calling) {
  for (size_t at = 0; at < table->count; ++at) {
    const char* symbol = table->symbols[at];
    if (is_calling && table->entries[at] != NULL) call(symbol, table->entries[at]);
    if (!is_calling && table->entries[at] != dlsym(runtime, symbol)) printf("changed %s\n", symbol);
  }
}

int main(void) {
  for (char* command; (command = word()) != NULL;) {
#define IS(name) (strcmp(command, name) == 0)
    if (IS("open")) runtime = dlopen(word(), RTLD_LAZY);
    if (IS("close")) dlclose(runtime);
    if (IS("table")) make_table(word(), false);
    if (IS("root")) make_table(command, true);
    if (IS("register")) register_table();
    if (IS("call") || IS("changed")) go_through(table_named(word()), IS("call"));
    if (IS("direct")) {
      const char* symbol = word();
      call(symbol, dlsym(runtime, symbol));
    }
    if (IS("load")) {
      bool (*load)(void*, uint64_t, uint64_t, void*) = function_in("HSA_TOOLS_LIB", "OnLoad", 0);
      load(table_named("root")->start, 1, 0, NULL);
    }
    if (IS("unload")) ((void (*)(void))function_in("HSA_TOOLS_LIB", "OnUnload", 0))();
  }
}
