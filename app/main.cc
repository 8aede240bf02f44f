#include "app/commands/table.h"

int main(int argc, char** argv) { return wavebrook::app::run_subcommand(argc, argv); }
