#include "codec/jobs/checks/analyse.h"

#include "codec/jobs/batch.h"
#include "codec/jobs/for_each_file.h"

namespace wavebrook {
namespace {

Status fill_in(Analysis& analysis, const media::InputHints& hints, const std::stop_token& stop) {
  const auto reader = WB_TRY(Reader::open({analysis.path, hints}, ignore_notice));
  analysis.found = WB_TRY(reader->find({true, true, true}, {.stop = stop}));
  analysis.restoring = WB_TRY(reader->settle(WB_TRY(Filters::parse("restore")), {}));
  analysis.restored_rate =
      analysis.restoring.output_rate(reader->source().track().labels.video.frame_rate);
  return {};
}

}  // namespace

Analysis analyse(const std::string& path, const media::InputHints& hints,
                 const std::stop_token& stop) {
  Analysis analysis{path};
  analysis.status = without_exceptions([&] { return fill_in(analysis, hints, stop); });
  return analysis;
}

Result<std::vector<Analysis>> analyse_all(std::span<const std::string> paths,
                                          const media::InputHints& hints,
                                          const std::function<void(const Analysis&)>& on_finished,
                                          const Observer& observer) {
  std::vector<Analysis> analyses;
  for (const std::string& path : paths) {
    for (const std::string& file : WB_TRY(videos_at(path))) analyses.push_back({file});
  }
  const auto run = [&](size_t file, int /*thread*/, const ProgressListener& /*on_progress*/) {
    analyses[file] = analyse(analyses[file].path, hints, observer.stop);
  };
  const auto tell = [&](size_t file) { on_finished(analyses[file]); };
  // Every file takes about as long, whatever its size.
  const std::vector<int64_t> sizes(analyses.size(), 1);
  for_each_file(sizes, threads_for_one_disk(), {run, tell, observer.on_progress, observer.stop});
  WB_TRY(observer.check());
  return analyses;
}

}  // namespace wavebrook
