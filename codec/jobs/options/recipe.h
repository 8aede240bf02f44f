// A recipe spells the options that a job was given. Batches and parts store it, so that a later run
// can tell which outputs are done. docs/formats.md has its form.
#pragma once

#include <string>

namespace wavebrook {

struct TranscodeOptions;

std::string coding_recipe(TranscodeOptions options);
std::string picture_recipe(TranscodeOptions options);

// Recipes that give the same bytes have the same canonical form. Text that is no recipe stays as it
// is.
std::string canonical_recipe(const std::string& recipe);

// Says whether the job `done` has passed all the checks that `wanted` asks for.
bool has_checks_of(const std::string& done, const std::string& wanted);

}  // namespace wavebrook
