# Where the other scripts find the checkout and its tools.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=$root/build
sanitized=$build/sanitized
conda_prefix=$root/.deps/conda
venv=$root/.deps/venv

# Without this, ccache keeps nothing that uses a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
# Compilers touch much memory, and run a tenth faster in huge pages.
export GLIBC_TUNABLES=${GLIBC_TUNABLES:-glibc.malloc.hugetlb=1}

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# stage NAME COMMAND... runs a command, and prints how long it took.
stage() {
  local start=$SECONDS status=0
  say "$1"
  "${@:2}" || status=$?
  say "$1 took $((SECONDS - start)) s"
  return "$status"
}

# Sets `llvm` to the toolchain's prefix and `python` to its interpreter.
select_toolchain() {
  if [[ -n ${LLVM_PREFIX:-} ]]; then
    llvm=$LLVM_PREFIX
    python=$(command -v python3) || die "python3 is not on PATH"
  elif [[ -f $conda_prefix/.installed ]]; then
    llvm=$conda_prefix
    python=$llvm/bin/python3
    export PATH=$llvm/bin:$PATH
  else
    llvm=/usr/lib/llvm-22
    python=/usr/bin/python3
  fi
}

# Prints the path of an LLVM tool, under its versioned name where it has one.
llvm_tool() {
  if [[ $llvm == /usr/lib/llvm-22 && -x /usr/bin/$1-22 ]]; then
    echo "/usr/bin/$1-22"
  else
    echo "$llvm/bin/$1"
  fi
}

# Builds the named targets of fuzz in `sanitized`.
build_sanitized() {
  local options=(-DCMAKE_CXX_COMPILER="$(llvm_tool clang++)")
  [[ $llvm == "$conda_prefix" ]] && options+=(-DCMAKE_PREFIX_PATH="$llvm")
  command -v ccache >/dev/null && options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  [[ -f $sanitized/build.ninja ]] ||
    cmake --fresh -S "$root/fuzz" -B "$sanitized" -G Ninja "${options[@]}"
  cmake --build "$sanitized" --target "$@"
  ASAN_SYMBOLIZER_PATH=$llvm/bin/llvm-symbolizer
  export ASAN_SYMBOLIZER_PATH UBSAN_OPTIONS=print_stacktrace=1
}
