#pragma once

#include <atomic>
#include <deque>
#include <memory>

#include "once/transfer/side_tasks.h"

namespace holdfast {

/// Turns a stream into zstd frames, several at once. Any zstd reader takes them as one stream. The library's
/// own threads are not used, because two of them need over 100 MiB for files that do not compress.
class Compressor {
public:
  Compressor(int level, Sink output, const Pulse& pulse, const Runtime& runtime);

  void add(std::string_view bytes);
  void finish();

private:
  struct Frame {
    std::string plain;
    std::string compressed;
    std::atomic<bool> is_done = false;
  };

  void start_compressing();
  std::unique_ptr<Frame> pass_on_oldest();

  int level_;
  Sink output_;
  std::size_t tasks_at_once_;
  std::unique_ptr<Frame> filling_ = std::make_unique<Frame>();
  std::deque<std::unique_ptr<Frame>> under_way_;
  /// It comes last, so that its tasks have ended before the frames are destroyed.
  SideTasks tasks_;
};

}  // namespace holdfast
