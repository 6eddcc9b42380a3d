#include "once/files/compressor.h"

#include <algorithm>
#include <thread>

#include "once/files/tar_library.h"

namespace holdfast {
namespace {

/// Frames of this size take 2% more room than a single one.
constexpr std::size_t frame_bytes = std::size_t{4} << 20;

/// Each takes up to 12 MiB.
constexpr unsigned most_compressing_tasks = 3;

void compress_frame(int level, std::string_view plain, std::string& compressed) {
  compressed.clear();
  compressed.reserve(frame_bytes + frame_bytes / 64);
  ArchiveWriter frame([&](std::string_view bytes) { compressed += bytes; });
  frame.check(archive_write_set_format_raw(frame.get()));
  frame.check(archive_write_add_filter_zstd(frame.get()));
  frame.check(archive_write_set_filter_option(frame.get(), "zstd", "compression-level",
                                              std::to_string(level).c_str()));
  frame.open();
  const TarEntry entry = new_tar_entry();
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  frame.check(archive_write_header(frame.get(), entry.get()));
  frame.check(archive_write_data(frame.get(), plain.data(), plain.size()));
  frame.check(archive_write_close(frame.get()));
}

}  // namespace

Compressor::Compressor(int level, Sink output, const Pulse& pulse, const Runtime& runtime)
    : level_(level),
      output_(std::move(output)),
      tasks_at_once_(std::clamp(std::thread::hardware_concurrency(), 1U, most_compressing_tasks)),
      tasks_(tasks_at_once_, pulse, runtime) {}

void Compressor::add(std::string_view bytes) {
  if (filling_->plain.size() + bytes.size() > frame_bytes) {
    start_compressing();
    // A frame's memory is used again, since new memory costs nearly as much as filling it.
    filling_ = under_way_.size() > tasks_at_once_ ? pass_on_oldest() : std::make_unique<Frame>();
  }
  filling_->plain.reserve(frame_bytes);
  filling_->plain += bytes;
}

void Compressor::finish() {
  start_compressing();
  while (!under_way_.empty()) pass_on_oldest();
}

void Compressor::start_compressing() {
  Frame& frame = *under_way_.emplace_back(std::move(filling_));
  tasks_.start([this, &frame](std::size_t /*place*/, const Pulse& /*pulse*/) {
    compress_frame(level_, frame.plain, frame.compressed);
    frame.is_done = true;
  });
}

std::unique_ptr<Compressor::Frame> Compressor::pass_on_oldest() {
  tasks_.wait_until([&] { return under_way_.front()->is_done.load(); });
  std::unique_ptr<Frame> frame = std::move(under_way_.front());
  under_way_.pop_front();
  output_(frame->compressed);
  frame->plain.clear();
  frame->is_done = false;
  return frame;
}

}  // namespace holdfast
