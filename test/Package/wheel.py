# REQUIRES: compile-commands, python-package
# RUN: %python %s %cxx
"""The repaired wheel installs anywhere, and runs with no compiler."""

import os
import re
import sys
import sysconfig
import zipfile
from pathlib import Path

import projects
from projects import BUILD, ROOT, run

folder = projects.scratch()
scripts = Path(sysconfig.get_path("scripts"))
tools = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
launcher = [sys.executable, "-S", projects.INPUTS / "reuse_objects.py", ROOT, BUILD]
launcher += [ROOT, folder / "build"]
variables = projects.get_toolchain(sys.argv[1])
variables["CMAKE_CXX_COMPILER_LAUNCHER"] = ";".join(map(str, launcher))
settings = [
    f"--config-settings=cmake.define.{name}={value}"
    for name, value in variables.items()
]
pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
run(
    *[*pip, "wheel", "--no-build-isolation", "--no-deps", "--no-index", ROOT],
    *[
        f"--wheel-dir={folder}",
        f"--config-settings=build-dir={folder}/build",
        *settings,
    ],
    env=tools,
)
run("auditwheel", "repair", *folder.glob("*.whl"), cwd=folder, env=tools)
(wheel,) = folder.glob("wheelhouse/*manylinux*.whl")
names = zipfile.ZipFile(wheel).namelist()
assert {"weft/py.typed", "weft/_core.pyi"} <= set(names), names
assert any("libcrypto" in name for name in names), names

environment = folder / "environment"
run(sys.executable, "-m", "venv", "--without-pip", environment)
python = environment / "bin/python"
run(*pip, f"--python={python}", "install", "--no-deps", "--no-index", wheel)
(packages,) = environment.glob("lib/*/site-packages")


def lend(*patterns):
    """Links packages of the tests' own environment into the new one."""
    for pattern in patterns:
        for path in Path(sysconfig.get_path("platlib")).glob(pattern):
            (packages / path.name).symlink_to(path)


bare = {"env": {"PATH": str(environment / "bin"), "HOME": str(folder)}, "cwd": folder}
readme = (ROOT / "README.md").read_text()
(folder / "norm.mlir").write_text(re.search(r"```mlir\n(.*?)```", readme, re.S)[1])
(folder / "x.csv").write_text("1,2,3")

lend("numpy", "numpy.libs")
assert run("he-run", "norm.mlir", "--input=x.csv", **bare) == "14\n"
assert "--he-pipeline" in run("he-opt", "--help", **bare)
code = "import weft; print(weft.compile('norm.mlir').run([1, 2, 3]))"
assert run("python", "-c", code, **bare) == "14.0\n"
code = "import weft; weft.compile(abs, [[1.0]])"
assert "pip install 'weft-he[torch]'" in run("python", "-c", code, status=1, **bare)

lend("sklearn", "scikit_learn.libs", "scipy", "scipy.libs", "joblib", "narwhals")
lend("threadpoolctl*", "cloudpickle")
code = re.search(r"```python\n(.*?)```", readme, re.S)[1]
assert "sent once" in run("python", "-c", code, **bare)
