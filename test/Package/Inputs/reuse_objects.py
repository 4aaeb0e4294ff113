"""A compiler launcher that takes Weft's objects from the build under test.

    reuse_objects.py CHECKOUT BUILD FETCHED_SOURCE FETCHED_BUILD COMPILER ARGUMENT...

Compiling a fetched Weft again takes many minutes. An object is taken only
for the same source text and the same search paths, macros and language flags. Any
other source of Weft's is an error, and all else is compiled.
"""

import filecmp
import json
import os
import re
import shlex
import shutil
import sys

checkout, build, fetched_source, fetched_build, *command = sys.argv[1:]
is_unity = command[-1].startswith(fetched_build) and "/Unity/" in command[-1]
if not is_unity and not command[-1].startswith(fetched_source):
    os.execvp(command[0], command)


def list_sources(path):
    """The sources that a unity file includes, or else the file itself."""
    if not is_unity:
        return [path]
    with open(path) as file:
        return re.findall(r'#include "(.*)"', file.read())


def meaning(arguments):
    """What decides whether a source compiles, and to what."""
    kept = re.compile(r"/.*|-I.*|-D(?!NDEBUG$).*|-std=.*|-fPIC|-ffp-contract.*")
    return {argument for argument in arguments[1:] if kept.fullmatch(argument)}


# A runtime that is fetched alone is built at the top of its folder.
is_whole = os.path.isdir(os.path.join(fetched_build, "runtime"))
counterpart = build if is_whole else os.path.join(build, "runtime")
mapped = [
    argument.replace(fetched_source, checkout).replace(fetched_build, counterpart)
    for argument in command
]
with open(os.path.join(build, "compile_commands.json")) as file:
    entry = next(entry for entry in json.load(file) if entry["file"] == mapped[-1])
original = shlex.split(entry["command"])
assert meaning(mapped) == meaning(original), meaning(mapped) ^ meaning(original)
for pair in zip(list_sources(command[-1]), list_sources(mapped[-1]), strict=True):
    assert filecmp.cmp(*pair, shallow=False), pair
shutil.copyfile(
    os.path.join(entry["directory"], original[original.index("-o") + 1]),
    command[command.index("-o") + 1],
)
