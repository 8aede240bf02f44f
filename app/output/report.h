// Prints the results that several subcommands have, as text and as JSON.
#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>

#include "app/commands/command.h"
#include "codec/jobs/options/job_options.h"
#include "codec/terminal/console.h"

namespace wavebrook::app {

using Json = nlohmann::ordered_json;

struct ReportOptions {
  Options declare();
  // Fails if the JSON and this output would both go to standard output.
  Status check_beside(const std::string& output) const;

  bool is_json = false;
  bool is_quiet = false;
};

// Bytes of a file name that are not UTF-8 become U+FFFD.
std::string to_text(const Json& value, int indent = -1);
void print_json(const Json& value);

Json to_json(const VideoFormat& video);
Json to_json(const DecoderUse& use);
Json to_json(const SpeedComparison& speed);
void print_speed(std::FILE* file, const SpeedComparison& speed);

// Tables go to standard output, unless the video goes there.
std::FILE* table_file(const TranscodeOptions& options);

struct Checks {
  Device device;
  std::optional<Backend> checker;  // This backend has given the same results.
  std::optional<SpeedComparison> speed;
};

// Prints what -e and -p found: as text, or under --json as more fields of `json`.
void print_checks(const Checks& checks, Json json, bool is_json, std::FILE* tables,
                  Console& console);

// Prints the closing summary, with `more` added to its JSON. `what` describes the output.
void print_report(const TranscodeOptions& options, bool is_json, const TranscodeReport& report,
                  std::string_view what, const Json& more, Console& console);

}  // namespace wavebrook::app
