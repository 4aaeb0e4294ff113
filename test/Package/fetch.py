# REQUIRES: compile-commands
# RUN: %python %s %cxx
"""A project fetches Weft from a git URL: all of it, or only the runtime."""

import shutil
import sys

import projects
from projects import BUILD, CMAKE, ROOT, run

folder = projects.scratch()
repository = folder / "weft"
repository.mkdir()
# The tests, examples, docs and benchmarks are left out, so nothing may need them.
for part in "CMakeLists.txt", "LICENSE", "cmake", "include", "lib", "runtime", "tools":
    copy = shutil.copytree if (ROOT / part).is_dir() else shutil.copy
    copy(ROOT / part, repository / part)
shutil.rmtree(repository / "runtime/test")
git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@invalid"]
run(*git, "init", "--initial-branch=main")
run(*git, "add", ".")
run(*git, "commit", "--no-gpg-sign", "--message=Weft")

toolchain = projects.get_toolchain(sys.argv[1])
SETTINGS = "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_STANDARD}"


def build(name, declare, body, **variables):
    projects.write(
        folder / name,
        f"""include(FetchContent)
FetchContent_Declare(Weft GIT_REPOSITORY "file://{repository}" GIT_TAG main {declare})
set(before "{SETTINGS}")
FetchContent_MakeAvailable(Weft)
if(NOT before STREQUAL "{SETTINGS}")
  message(FATAL_ERROR "Weft changed this project's settings")
endif()
{body}
""",
    )
    built = folder / name / "build"
    launcher = [sys.executable, "-S", projects.INPUTS / "reuse_objects.py", ROOT]
    launcher += [BUILD, built / "_deps/weft-src", built / "_deps/weft-build"]
    variables["CMAKE_CXX_COMPILER_LAUNCHER"] = ";".join(map(str, launcher))
    projects.configure(folder / name, built, **toolchain, **variables)
    projects.build(built)
    # Nothing of Weft's is installed with the project.
    run(CMAKE, "--install", built, "--prefix", folder / "prefix")
    assert not (folder / "prefix").exists()
    return built


example = projects.copy_example(folder)
whole = build("whole", "OVERRIDE_FIND_PACKAGE", f'add_subdirectory("{example}" mnist)')
projects.check_example(whole / "mnist")
assert not (whole / "_deps/weft-build/bin/he-lsp-server").exists()

alone = build(
    "runtime",
    "SOURCE_SUBDIR runtime",
    f"""add_executable(client "{example}/client.cpp")
target_link_libraries(client PRIVATE Weft::Runtime)""",
    CMAKE_DISABLE_FIND_PACKAGE_MLIR="ON",
    CMAKE_DISABLE_FIND_PACKAGE_LLVM="ON",
)
client = projects.ExampleClient(whole / "mnist/client.weft", alone / "client")
projects.classify(client, *projects.example_server(whole / "mnist"))
