# REQUIRES: build-tree, debian
# RUN: %python %s
"""The .deb files need the right packages, and hold all that is installed."""

import re

import projects
from projects import run

folder = projects.scratch()
projects.pack("DEB", folder, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd")
(main,), (mlir,) = folder.glob("weft_*.deb"), folder.glob("weft-mlir-dev_*.deb")


def field(package, name):
    text = re.sub(r"\(.*?\)", "", run("dpkg-deb", "--field", package, name))
    return {word.strip() for word in text.split(",")}


needs = field(main, "Depends")
assert {"libc6", "libstdc++6", "libssl3"} <= needs, needs
assert not re.search(r"llvm|mlir|cuda|clang|g\+\+|-dev", " ".join(needs)), needs
assert "g++" in field(main, "Suggests")
assert {"weft", "libmlir-22-dev"} <= field(mlir, "Depends")

prefix = folder / "root/usr"
run("dpkg", "-x", main, prefix.parent)
he_run, app = prefix / "bin/he-run", folder / "app"
run(he_run, "compile", projects.ROOT / "examples/02_mnist/mnist.mlir", "-o", app)
client = projects.ToolClient(app / "client.weft", he_run)
projects.classify(client, *projects.tool_server(he_run, app))


def files(root):
    return {path.relative_to(root) for path in root.rglob("*") if path.is_file()}


# Other tests use the CMake packages of an installation, so these must match one.
run("dpkg", "-x", mlir, folder / "other")
first, second = files(prefix), files(folder / "other/usr")
run(projects.CMAKE, "--install", projects.BUILD, "--prefix", folder / "installed")
assert not first & second, first & second
assert first | second == files(folder / "installed")

# Debian's /lib is a link, through which CMake may find the packages.
run("dpkg", "-x", mlir, prefix.parent)
(prefix.parent / "lib").symlink_to("usr/lib")
example = projects.ROOT / "examples/06_own_pass"
projects.configure(example, folder / "build", CMAKE_PREFIX_PATH=prefix.parent)
