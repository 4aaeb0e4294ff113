// Runs Weft's passes on a module.

#include "weft/Driver/Opt.h"

int main(int argc, char **argv) {
  return weft::runOptTool(argc, argv, "Weft's optimizer\n");
}
