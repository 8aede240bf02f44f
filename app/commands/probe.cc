#include <fmt/ranges.h>

#include "app/output/report.h"
#include "codec/jobs/checks/inspect.h"

namespace wavebrook::app {
namespace {

// A spooled JSON array waits in a temporary file, because a long stream has millions of entries.
class SpooledArray {
 public:
  void add(const Json& entry) {
    if (!file_) file_.reset(std::tmpfile());
    if (!file_)
      throw std::system_error(errno, std::generic_category(), "cannot create a temporary file");
    fmt::print(file_.get(), "{}\n    {}", std::ftell(file_.get()) > 0 ? "," : "", to_text(entry));
  }

  void print(std::string_view key) const {
    fmt::print("  \"{}\": [", key);
    if (file_ && std::fseek(file_.get(), 0, SEEK_SET) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write a temporary file");
    char chunk[1 << 14];
    while (file_ && std::feof(file_.get()) == 0 && std::ferror(file_.get()) == 0) {
      const size_t size = std::fread(chunk, 1, sizeof chunk, file_.get());
      fmt::print("{}", std::string_view(chunk, size));
    }
    fmt::print("\n  ],\n");
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

std::string_view profile_name(bool is_low_delay) { return is_low_delay ? "ld" : "hq"; }

struct IndexRange {
  explicit IndexRange(const std::map<int, int>& counts_by_index) {
    double slices = 0;
    for (const auto& [index, count] : counts_by_index) {
      if (slices == 0) min = index;
      max = index;
      mean += static_cast<double>(index) * count;
      slices += count;
    }
    mean /= std::max(slices, 1.0);
  }
  Json json() const { return {{"min", min}, {"max", max}, {"mean", mean}}; }

  int min = 0;
  int max = 0;
  double mean = 0;
};

class ProbeCommand final : public Command {
 public:
  Options options() override {
    Options options = {
        {"input", "FILE", &input_, "A VC-2 or Dirac stream, bare or in a container"},
        {"--check", "", &checks_, "List only breaches of the standard; exit 1 if there is any"}};
    append(options, report_.declare());
    return options;
  }

  Status run() override {
    Console console(report_.is_quiet);
    const auto on_damage = [&](const std::string& line) {
      console.notice(line);
      is_damaged_ = true;
    };
    Inspector inspector{
        .on_unit = [this](int64_t number, const Unit& unit) { print_unit(number, unit); },
        .on_format = [this](auto... facts) { print_format(facts...); },
        .on_picture = [this](const PictureFacts& picture) { print_picture(picture); },
        .on_dirac_picture = [this](const DiracPictureFacts& picture) { print_picture(picture); },
        .on_damage = on_damage};
    if (checks_) inspector.on_breach = [this](const vc2::Breach& breach) { print_breach(breach); };
    WB_TRY(inspect(input_, inspector));

    if (report_.is_json) print_spooled();
    if (breach_count_ > 0) {
      return failure("{}: it is not conformant: {} breach{}", input_, breach_count_,
                     breach_count_ > 1 ? "es" : "");
    }
    if (is_damaged_) return failure("{}: it is damaged, or beyond what can be read", input_);
    console.say(fmt::format("{}: {} picture{} in {} bytes{}", input_, picture_count_,
                            picture_count_ == 1 ? "" : "s", bytes_, checks_ ? ", conformant" : ""));
    return {};
  }

 private:
  bool lists_as_text() const { return !report_.is_json && !checks_; }

  void print_unit(int64_t number, const Unit& unit) {
    bytes_ += unit.size;
    if (!unit.damage.ok()) is_damaged_ = true;
    if (lists_as_text()) {
      fmt::print("unit {} at byte {}: {}, {} bytes{}{}\n", number, unit.offset, vc2::type_of(unit),
                 unit.size, unit.damage.ok() ? "" : "; ", unit.damage.message());
    }
    if (!report_.is_json) return;
    Json entry = {{"offset", unit.offset}, {"type", vc2::type_of(unit)}, {"bytes", unit.size}};
    if (!unit.damage.ok()) entry["damage"] = unit.damage.message();
    units_.add(entry);
  }

  void print_format(uint64_t offset, const SequenceHeader& header, const Sequence& sequence) {
    const VideoFormat& video = sequence.video;
    const bool is_low_delay = header.profile == static_cast<uint32_t>(Profile::kLowDelay);
    const std::string_view profile = header.is_dirac() ? "dirac" : profile_name(is_low_delay);
    if (lists_as_text()) {
      fmt::print("  {}, {:g} frames/s, {}, coded as {}; version {}.{}, profile {}, level {}\n",
                 describe(video.picture), video.frame_rate.value(), name_of(video.scan),
                 sequence.is_field_coded ? "fields" : "frames", header.major_version,
                 header.minor_version, profile, header.level);
      fmt::print("  pixel aspect {}:{}, {} range, primaries {}, matrix {}, transfer {}\n",
                 video.pixel_aspect.numerator, video.pixel_aspect.denominator,
                 video.is_full_range ? "full" : "limited", name_of(video.colour.primaries),
                 name_of(video.colour.matrix), name_of(video.colour.transfer));
    }
    if (!report_.is_json) return;
    Json entry = {{"offset", offset},
                  {"major_version", header.major_version},
                  {"profile", profile},
                  {"level", header.level},
                  {"base_format", header.base_format},
                  {"field_coding", sequence.is_field_coded},
                  {"luma_depth", sequence.luma_depth},
                  {"chroma_depth", sequence.chroma_depth}};
    entry.update(to_json(video));
    formats_.add(entry);
  }

  void print_picture(const PictureFacts& picture) {
    ++picture_count_;
    const SliceGeometry& geometry = picture.coding.geometry;
    const Transform& transform = geometry.transform;
    const std::string_view type = profile_name(picture.coding.syntax.is_low_delay);
    const IndexRange indices(picture.slices_by_index);
    if (lists_as_text()) {
      const std::string across =
          fmt::format(" (across: {}, depth {})", name_of(transform.horizontal), transform.levels());
      fmt::print(
          "  picture {}: {}, {} bytes, {}, depth {}{}, {}x{} slices, quantisers {} to {} (mean "
          "{:.2f})\n",
          picture.number, type, picture.bytes, name_of(transform.vertical), transform.depth,
          transform.is_symmetric() ? "" : across, geometry.slices.width, geometry.slices.height,
          indices.min, indices.max, indices.mean);
    }
    if (!report_.is_json) return;
    pictures_.add({{"number", picture.number},
                   {"offset", picture.offset},
                   {"type", type},
                   {"bytes", picture.bytes},
                   {"fragments", picture.fragments},
                   {"wavelet", name_of(transform.vertical)},
                   {"horizontal_wavelet", name_of(transform.horizontal)},
                   {"depth", transform.depth},
                   {"horizontal_only_depth", transform.horizontal_only_depth},
                   {"slices_across", geometry.slices.width},
                   {"slices_down", geometry.slices.height},
                   {"quantisers", indices.json()}});
  }

  void print_picture(const DiracPictureFacts& picture) {
    ++picture_count_;
    const dirac::PictureHeader& header = picture.header;
    const IndexRange indices(picture.bands_by_index);
    const Transform& transform = picture.transform;
    std::vector<uint32_t> references(header.reference_count);
    for (int i = 0; i < header.reference_count; ++i)
      references[i] = header.number + header.references[i];
    Json entry = {{"number", header.number},
                  {"offset", picture.offset},
                  {"type", header.type()},
                  {"bytes", picture.bytes},
                  {"is_reference", header.is_reference},
                  {"references", references},
                  {"wavelet", name_of(transform.vertical)},
                  {"depth", transform.depth},
                  {"quantisers", indices.json()}};
    std::string line =
        fmt::format("  picture {}: {}, {} bytes, {}, depth {}, quantisers {} to {}", header.number,
                    header.type(), picture.bytes, name_of(transform.vertical), transform.depth,
                    indices.min, indices.max);
    if (picture.rules) {
      const BlockGrid& grid = picture.rules->grid;
      const int fractions = 1 << picture.rules->precision;
      entry.update({{"motion_bytes", picture.motion_bytes},
                    {"block_length", {grid.across.length, grid.down.length}},
                    {"block_separation", {grid.across.separation, grid.down.separation}},
                    {"vector_fractions", fractions}});
      line += fmt::format("; from {}, blocks {}/{}, 1/{} pel, {} bytes of motion",
                          fmt::join(references, " and "), grid.across.length,
                          grid.across.separation, fractions, picture.motion_bytes);
    }
    if (lists_as_text()) fmt::print("{}\n", line);
    if (report_.is_json) pictures_.add(entry);
  }

  void print_breach(const vc2::Breach& breach) {
    ++breach_count_;
    if (!report_.is_json) {
      return fmt::print("unit {} ({}) at byte {}: {}\n", breach.unit, breach.unit_type,
                        breach.offset, breach.message);
    }
    breaches_.add({{"unit", breach.unit},
                   {"type", breach.unit_type},
                   {"offset", breach.offset},
                   {"message", breach.message}});
  }

  void print_spooled() const {
    fmt::print("{{\n  \"input\": {},\n", to_text(input_));
    formats_.print("formats");
    units_.print("units");
    pictures_.print("pictures");
    if (checks_) {
      breaches_.print("breaches");
      fmt::print("  \"conformant\": {},\n", breach_count_ == 0);
    }
    fmt::print("  \"damaged\": {},\n  \"bytes\": {}\n}}\n", is_damaged_, bytes_);
  }

  std::string input_;
  bool checks_ = false;
  ReportOptions report_;
  SpooledArray formats_, units_, pictures_, breaches_;
  uint64_t bytes_ = 0;
  int64_t picture_count_ = 0;
  int64_t breach_count_ = 0;
  bool is_damaged_ = false;
};

}  // namespace

std::unique_ptr<Command> make_probe_command() { return std::make_unique<ProbeCommand>(); }

}  // namespace wavebrook::app
