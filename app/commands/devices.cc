#include "app/output/report.h"

namespace wavebrook::app {
namespace {

Json problem_json(const Status& status) { return status.ok() ? Json() : Json(status.message()); }

class DevicesCommand final : public Command {
 public:
  Options options() override { return {{"--json", "", &is_json_, "Print the list as JSON"}}; }

  Status run() override {
    Result<std::vector<GpuInfo>> found = list_gpus();
    Json gpus = Json::array();
    std::string text = found.ok() ? "" : fmt::format("gpu        {}\n", found.status().message());
    const int count = found.ok() ? std::ssize(found.value()) : 0;
    for (int index = 0; index < count; ++index) {
      const GpuInfo& gpu = found.value()[index];
      const Status usable = Stream::open({Backend::kGpu, index}).status();
      gpus.push_back({{"index", index},
                      {"name", gpu.name},
                      {"architecture", gpu.architecture},
                      {"memory_bytes", gpu.memory_bytes},
                      {"multiprocessors", gpu.multiprocessors},
                      {"problem", problem_json(usable)}});
      text += fmt::format("gpu {:<6} {}, {}, {} multiprocessors, {} MiB{}\n", index, gpu.name,
                          gpu.architecture, gpu.multiprocessors, gpu.memory_bytes >> 20,
                          usable.ok() ? "" : "; " + usable.message());
    }
    if (is_json_) {
      print_json(
          {{"gpu_toolchain", gpu_toolchain()},
           {"gpus", gpus},
           {"gpu_problem", problem_json(found.status())},
           {"cpu", {{"instruction_set", cpu_instruction_set()}, {"threads", cpu_threads()}}}});
    } else {
      fmt::print(
          "{}cpu        {}, {} threads\nreference  plain scalar code, for checking the others\n",
          text, cpu_instruction_set(), cpu_threads());
    }
    return {};
  }

 private:
  bool is_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_devices_command() { return std::make_unique<DevicesCommand>(); }

}  // namespace wavebrook::app
