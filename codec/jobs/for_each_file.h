// Works on several files at a time, with one progress for them all.
#pragma once

#include <span>

#include "codec/pipeline/observer.h"

namespace wavebrook {

using ProgressListener = std::function<void(const Progress&)>;

struct FileWork {
  // `run` does one file on the given thread, and reports that file's progress.
  std::function<void(size_t file, int thread, const ProgressListener&)> run;
  // Any thread may call these two, one at a time.
  std::function<void(size_t file)> on_finished;
  ProgressListener on_progress;
  std::stop_token stop;  // Once it is requested, no further file is begun.
};

// Returns how many files to read at once where the disk does most of the work.
int threads_for_one_disk();

// A file's size is its share of the progress.
void for_each_file(std::span<const int64_t> sizes, int threads, const FileWork& work);

}  // namespace wavebrook
