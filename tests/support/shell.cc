#include "tests/support/shell.h"

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

namespace wavebrook::test {

namespace fs = std::filesystem;

Shell::Shell() {
  std::string name = fs::temp_directory_path() / "wavebrook-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create a scratch folder");
  folder_ = name;
  fs::create_directory(folder_ / "work");
  fs::create_directory_symlink(fs::read_symlink("/proc/self/exe").parent_path(),
                               folder_ / "programs");
}

Shell::~Shell() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

Outcome Shell::run(const std::string& command) const {
  std::ofstream(folder_ / "script") << "set -o pipefail; PATH=$PWD/programs:$PATH; cd work\n"
                                    << command;
  const int status = std::system(
      fmt::format("cd '{}' && bash script </dev/null >out 2>err", folder_.string()).c_str());
  const auto text_of = [&](const char* name) {
    const Bytes bytes = read_file(folder_ / name);
    return std::string(bytes.begin(), bytes.end());
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, text_of("out"), text_of("err")};
}

std::string Shell::output_of(const std::string& command) const {
  const Outcome outcome = run(command);
  if (outcome.status != 0)
    throw std::runtime_error(fmt::format("`{}` gave {}: {}", command, outcome.status, outcome.err));
  return outcome.out;
}

std::vector<std::string> Shell::words_of(const std::string& command) const {
  std::istringstream words(output_of(command));
  return {std::istream_iterator<std::string>(words), {}};
}

bool Shell::is_sanitized() const {
  return run("nm -D $(which wavebrook) | grep __.san_").status == 0;
}

void Shell::make_clip(const std::string& name, const std::string& options, const std::string& size,
                      int frames) const {
  output_of(
      fmt::format("ffmpeg -v error -f lavfi -i testsrc=size={}:rate=25,noise=alls=9:allf=t "
                  "-frames:v {} {} -strict -1 {}",
                  size, frames, options, name));
}

Bytes Shell::ffmpeg_decode(const std::string& name) const {
  const std::string bytes =
      output_of(fmt::format("ffmpeg -v error -i {} -an -fps_mode passthrough -f rawvideo -", name));
  return {bytes.begin(), bytes.end()};
}

// No FFmpeg takes both ways of saying it.
void Shell::turn(const std::string& from, const std::string& to, int degrees) const {
  output_of(
      fmt::format("ffmpeg -v error -y -display_rotation {2} -i {0} -c copy {1} || "
                  "ffmpeg -v error -y -i {0} -c copy -metadata:s:v rotate={2} {1}",
                  from, to, degrees));
}

std::string Shell::ffprobe(const std::string& name, const std::string& entries,
                           const std::string& options) const {
  return output_of(
      fmt::format("ffprobe -v error {} -show_entries {} -of csv=p=0 {} | sed 's/,$//; /^$/d'",
                  options, entries, name));
}

void Shell::write(const std::string& name, std::span<const uint8_t> bytes) const {
  std::ofstream(path(name), std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

Bytes Shell::read(const std::string& name) const { return read_file(path(name)); }

std::vector<std::string> Shell::files() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / "work"))
    names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

Bytes read_file(const fs::path& path) {
  Bytes bytes(fs::file_size(path));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

fs::path source_folder() {
  const char* moved = std::getenv("WAVEBROOK_SOURCE");
  return moved != nullptr ? moved : WAVEBROOK_SOURCE;
}

}  // namespace wavebrook::test
