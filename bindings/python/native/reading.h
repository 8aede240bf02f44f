// A PythonVideo stands behind a Reader, and behind each path that read_clips is given.
#pragma once

#include "bindings/python/native/frames.h"
#include "codec/jobs/clips/clip_pool.h"

namespace wavebrook::python {

struct PythonVideo : Immovable {
  // It does not open the file yet. `known` is None, or what knowledge() has given for this path.
  PythonVideo(const std::string& path, const std::string& format, std::optional<int> gpu,
              const py::dict& keywords, const py::object& known);
  ~PythonVideo() { close_job(video); }

  // Gives the file's identity and its index, in a form that can be pickled.
  py::tuple knowledge() const;

  PixelLayout layout;
  bool is_on_gpu;
  ClipPool* pool = nullptr;
  std::shared_ptr<Video> video;
};

}  // namespace wavebrook::python
