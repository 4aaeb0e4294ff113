// A stand-in for NVRTC, whose cubin is the source itself. fake_gpu.py builds
// it, and names the variables that describe it.

#include <cstdio>
#include <cstdlib>
#include <cstring>

extern "C" {
int nvrtcVersion(int *major, int *minor) {
  char *dot = nullptr;
  *major =
      static_cast<int>(std::strtol(std::getenv("NVRTC_RELEASE"), &dot, 10));
  *minor = std::atoi(dot + 1);
  return 0;
}
int nvrtcGetNumSupportedArchs(int *count) {
  *count = 2;
  return 0;
}
int nvrtcGetSupportedArchs(int *capabilities) {
  capabilities[0] = 75;
  capabilities[1] = 90;
  return 0;
}

int nvrtcCreateProgram(const char **program, const char *source) {
  *program = source;
  return 0;
}
int nvrtcDestroyProgram() { return 0; }
int nvrtcAddNameExpression() { return 0; }
int nvrtcGetLoweredName(const char *, const char *, const char **mangled) {
  *mangled = "kernel";
  return 0;
}
/// Adds a line with its last option to the log, and fails if it cannot.
int nvrtcCompileProgram(const char *, int count, const char **options) {
  std::FILE *log = std::fopen(std::getenv("NVRTC_LOG"), "a");
  if (!log)
    return 6;
  std::fprintf(log, "%s\n", options[count - 1]);
  return std::fclose(log);
}
int nvrtcGetCUBINSize(const char *program, size_t *size) {
  *size = std::strlen(program);
  return 0;
}
int nvrtcGetCUBIN(const char *program, char *cubin) {
  std::memcpy(cubin, program, std::strlen(program));
  return 0;
}
}
