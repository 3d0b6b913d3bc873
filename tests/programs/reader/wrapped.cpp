// Uses furrow::Reader in each way that a reading can end, and prints what came of it.

#include <furrow/reader.h>
#include <sys/resource.h>

#include <iostream>

template <typename Work>
void print_failure(Work work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    std::cout << error.what() << '\n';
  }
}

int main(int /*argc*/, char** argv) {
  furrow::Reader reader(argv[1]);
  const auto go_on = [](const furrow_event&) { return true; };
  print_failure([] { const furrow::Reader missing("missing"); });
  print_failure(
      [&] { reader.read([](const furrow_event&) -> bool { throw std::runtime_error("mine"); }); });
  print_failure([&] { reader.read([&](const furrow_event&) { return reader.read(go_on); }); });

  long seen = 0;
  std::cout << reader.read([&](const furrow_event&) { return ++seen < 3; }) << ' ' << seen << '\n';
  seen = 0;
  std::cout << reader.read([&](const furrow_event& event) {
    seen += std::string(event.domain) == "roctx";
    return true;
  }) << ' ' << seen
            << '\n';

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::cout << usage.ru_maxrss << '\n';
}
