// An output has one format and one set of labels. This says where a source's frames depart from
// their first, and what they carry that no output keeps.
#pragma once

#include <set>

#include "codec/pipeline/load_plan.h"

namespace wavebrook {

class ChangeWatch {
 public:
  ChangeWatch(const Source& source, const LoadPlan& plan, bool is_lossless, Notify notify)
      : source_(source), plan_(plan), is_lossless_(is_lossless), notify_(std::move(notify)) {}

  // Fails if the samples of a lossless output would have to be scaled.
  Status inspect(const SourceFrame& frame);

 private:
  void inspect_period(std::optional<int64_t> period);
  void inspect_scan(const SourceFrame& frame);
  Status inspect_format(const SourceFrame& frame);
  void inspect_properties(const SourceFrame& frame);

  const Source& source_;
  const LoadPlan& plan_;
  bool is_lossless_;
  Notify notify_;
  std::optional<int64_t> period_;
  std::optional<Scan> scan_;  // The first frame has this scan.
  bool has_changed_scan_ = false, has_changed_format_ = false;
  std::set<std::string> changed_;
};

}  // namespace wavebrook
