#include "trace/write/stream_writer.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "base/permissions.h"
#include "base/secrets.h"

namespace furrow::trace {

namespace {

void put_notice(PayloadWriter& out, Notice notice, uint64_t count, std::string_view detail) {
  const NoticeSpec& spec = spec_of(notice);
  out.text(spec.key).number(static_cast<uint64_t>(spec.severity)).number(count);
  out.text(message_of(notice, detail));
}

}  // namespace

std::string message_of(Notice notice, std::string_view detail) {
  constexpr std::string_view kGap = "{}";
  std::string message(spec_of(notice).message);
  if (const size_t at = message.find(kGap); at != std::string::npos) {
    message.replace(at, kGap.size(), detail.empty() ? "no details were kept" : detail);
  }
  return message;
}

StreamWriter::StreamWriter(File file)
    : file_(std::move(file)), pending_(bytes_of(StreamHeader{})) {}

void StreamWriter::run(const std::vector<std::string>& command, std::string_view host,
                       uint64_t unix_time_ns, Ticks time) {
  append({.kind = ChunkKind::kRun, .first = time, .last = time},
         PayloadWriter().texts(without_secrets(command)).text(host).number(unix_time_ns).bytes());
}

void StreamWriter::membership(const Membership& membership) {
  PayloadWriter payload;
  payload.number(membership.job)
      .number(membership.clock)
      .number(membership.clock_ns)
      .number(membership.unix_time_ns);
  payload.text(membership.chosen.text());
  if (membership.rank.is_known()) payload.number(membership.rank.number).number(membership.rank.of);
  append({.kind = ChunkKind::kMembership}, payload.bytes());
}

void StreamWriter::exchange(const Exchange& exchange) {
  PayloadWriter payload;
  payload.number(exchange.other_clock).number(exchange.asked_ns).number(exchange.answered_ns);
  append({.kind = ChunkKind::kExchange}, payload.number(exchange.heard_ns).bytes());
}

void StreamWriter::clock(ClockPoint first, ClockPoint latest) {
  append({.kind = ChunkKind::kClock, .first = first.ticks, .last = latest.ticks},
         PayloadWriter().number(first.ns).number(latest.ns).bytes());
}

void StreamWriter::process(const Origin& origin, const std::vector<std::string>& command,
                           Ticks since, Rank rank) {
  PayloadWriter payload;
  payload.texts(without_secrets(command));
  if (rank.is_known()) payload.number(rank.number).number(rank.of);
  append({.kind = ChunkKind::kProcess, .origin = origin, .first = since, .last = since},
         payload.bytes());
}

void StreamWriter::process_end(const Origin& origin, Ticks time) {
  append({.kind = ChunkKind::kProcessEnd, .origin = origin, .first = time, .last = time}, "");
}

void StreamWriter::thread(const Origin& origin, std::string_view name, const TrackId& track) {
  PayloadWriter payload;
  payload.text(name);
  if (track.kind != TrackKind::kThread) {
    payload.number(static_cast<uint64_t>(track.kind))
        .number(static_cast<uint32_t>(track.device))
        .number(track.queue);
  }
  append({.kind = ChunkKind::kThread, .origin = origin}, payload.bytes());
}

void StreamWriter::sampled_process(const Origin& origin, const std::vector<std::string>& command,
                                   Ticks since, const Sampling& sampling, Rank rank) {
  PayloadWriter payload;
  payload.texts(without_secrets(command)).number(static_cast<uint64_t>(sampling.way));
  payload.number(sampling.period_ns).number(sampling.quota_millicpus).number(sampling.throttled_ns);
  payload.number(rank.is_known() ? rank.number + 1 : 0).number(rank.of);
  append({.kind = ChunkKind::kSampledProcess, .origin = origin, .first = since, .last = since},
         payload.bytes());
}

void StreamWriter::sampled_thread(const Origin& origin, std::string_view name,
                                  std::string_view cpus) {
  append({.kind = ChunkKind::kSampledThread, .origin = origin},
         PayloadWriter().text(name).text(cpus).bytes());
}

void StreamWriter::samples(const Origin& origin, std::span<const StoredSample> samples,
                           Ticks since) {
  while (!samples.empty()) {
    const size_t count = std::min(samples.size(), kMostChunkSamples);
    PayloadWriter block;
    Ticks time = since;
    Ticks last = since;
    for (const StoredSample& sample : samples.first(count)) {
      block.number(sample.thread).number(index_of(sample.state));
      block.number(static_cast<uint32_t>(sample.stack)).number(sample.weight_ns);
      block.number(zigzag(sample.time - std::exchange(time, sample.time)));
      last = std::max(last, sample.time);
    }
    PayloadWriter payload;
    encoder_.block(block.bytes(), ColumnEncoder::Content::kRepetitive, payload.number(since));
    append({.kind = ChunkKind::kSamples,
            .origin = origin,
            .first = since,
            .last = last,
            .events = static_cast<uint32_t>(count)},
           payload.bytes());
    samples = samples.subspan(count);
  }
}

void StreamWriter::notice(Notice notice, uint64_t count, std::string_view detail) {
  if (parts_ != 0) notices_[{notice, std::string(detail)}] += count;
  PayloadWriter payload;
  put_notice(payload, notice, count, detail);
  append({.kind = ChunkKind::kNotice}, payload.bytes());
}

void StreamWriter::go_on_in(const std::filesystem::path& part, Ticks time) {
  flush();
  file_ = create_like(fmt::format("/proc/self/fd/{}", file_.fd()), part, O_TRUNC);
  if (!file_ && error_ == 0) error_ = errno;
  PayloadWriter payload;
  payload.number(parts_++).number(notices_.size());
  for (const auto& [what, count] : notices_) put_notice(payload, what.first, count, what.second);
  append({.kind = ChunkKind::kPart, .first = time, .last = time}, payload.bytes());
}

void StreamWriter::end(Outcome outcome, Ticks time, Cost cost) {
  PayloadWriter payload;
  payload.number(static_cast<uint64_t>(outcome.kind)).number(static_cast<uint64_t>(outcome.code));
  payload.number(cost.clock_ps).number(cost.collector_ns);
  append({.kind = ChunkKind::kEnd, .first = time, .last = time}, payload.bytes());
  flush();
}

void StreamWriter::append(ChunkHeader header, std::string_view payload) {
  constexpr uint64_t kRoomForEnd = 1 << 10;
  if (cap_ != 0 && !is_capped_ && size() + payload.size() + kRoomForEnd > cap_) {
    const uint64_t cap = std::exchange(cap_, 0);
    notice(Notice::kCutAtMaxSize, 1);
    cap_ = cap;
    is_capped_ = true;
  }
  if (is_capped_ && header.kind != ChunkKind::kEnd) return;

  std::ranges::copy(kChunkMagic, header.magic.begin());
  header.sequence = sequence_++;
  header.payload_bytes = static_cast<uint32_t>(payload.size());
  header.payload_checksum = checksum(payload);
  header.header_checksum = header_checksum(header);
  pending_ += bytes_of(header);
  pending_ += payload;

  constexpr size_t kWriteBytes = 256 << 10;
  if (pending_.size() >= kWriteBytes) flush();
}

void StreamWriter::flush() {
  if (error_ == 0 && !file_.write(pending_)) error_ = errno;
  flushed_ += pending_.size();
  pending_.clear();
}

}  // namespace furrow::trace
