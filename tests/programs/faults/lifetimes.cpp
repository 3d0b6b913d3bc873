// Records from every constructor and destructor that a module has. As a program it opens, calls and
// closes each library that it is given, and those are built from this file too.

#include <dlfcn.h>
#include <rocprofiler-sdk-roctx/roctx.h>

#include <cstdio>
#include <thread>

namespace {

struct Witness {
  Witness(const char* born, const char* gone) : gone(gone) { roctxMarkA(born); }
  ~Witness() {
    roctxMarkA(gone);
    std::puts(gone);
  }

  const char* gone;
};

const Witness kStatic(MODULE " constructor", MODULE " destructor");

}  // namespace

// The range stays open, and its name goes away with the library.
extern "C" int enter() {
  std::thread([] {
    thread_local const Witness own(MODULE " thread", MODULE " thread's exit");
  }).join();
  return roctxRangePushA(MODULE);
}

int main(int argc, char** argv) {
  enter();
  for (int at = 1; at < argc; ++at) {
    void* library = dlopen(argv[at], RTLD_NOW);
    reinterpret_cast<int (*)()>(dlsym(library, "enter"))();
    dlclose(library);
    std::printf("level %d\n", roctxRangePop());
  }
  roctxRangePop();
}
