// All of `wavebrook`, with one more filter.
#include "app/commands/table.h"
#include "codec/filters/filter.h"
#include "examples/first_kernel/sharpen.h"

using namespace wavebrook;

namespace {

struct SharpenFilter final : PlaneFilter {
  void apply(Stream& stream, const PlaneInput& from, const AnyPlane& to) const override {
    sharpen(stream, from.planes[0], to);
  }
};

Result<FilterPointer> make_sharpener(std::string_view name,
                                     std::optional<std::string_view> argument) {
  if (argument) return bad_usage("{} takes no value", name);
  return std::make_shared<SharpenFilter>();
}

}  // namespace

int main(int argc, char** argv) {
  add_filter_type({"sharpen", "", "A sample less its four neighbours", make_sharpener});
  return app::run_subcommand(argc, argv);
}
