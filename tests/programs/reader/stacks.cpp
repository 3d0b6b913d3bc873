// stacks TRACE MOST [THREAD] prints that many of a trace's samples, each with its stack.

#include <furrow/reader.h>

#include <iostream>

int main(int /*argc*/, char** argv) {
  furrow::Reader reader(argv[1]);
  long left = std::stol(argv[2]);
  const char* const threads[] = {argv[3], nullptr};
  furrow_filter filter{};
  filter.size = sizeof filter;
  filter.tracks = threads;

  const auto print = [&](const furrow_sample& sample) {
    const furrow_track& track = *sample.track;
    std::cout << track.process->name << ' ' << track.tid << ' ' << sample.time_ns << ' '
              << sample.weight_ns << ' ' << sample.state << ' ' << sample.type;
    for (const furrow_frame* frame = sample.stack; frame != nullptr; frame = frame->caller)
      std::cout << ' ' << frame->function << '@' << frame->layer << ':' << frame->line;
    std::cout << '\n';
    return --left != 0;
  };
  std::cout << (reader.read_samples(print, &filter) ? "done" : "stopped") << '\n';

  for (size_t at = 0; const furrow_track* track = furrow_reader_sampled_track(reader.get(), at);
       ++at) {
    const bool is_paired =
        track->twin == furrow_reader_track(reader.get(), 0) && track->twin->twin == track;
    std::cout << track->tid << ' ' << is_paired << ' ' << track->process->sampling_way << ' '
              << track->process->sample_period_ns << '\n';
  }
}
