"""Tells the compiler where pip has put NVRTC, which builds a GPU's kernels."""

import importlib.util
import os
from pathlib import Path

#: The folders of NVIDIA's wheels for CUDA 13 and 12, in the package `nvidia`.
FOLDERS = ("cu13/lib", "cuda_nvrtc/lib")


def announce() -> None:
    """Sets `WEFT_NVRTC_PATH`, unless the user has."""
    package = importlib.util.find_spec("nvidia")
    roots = package.submodule_search_locations if package else None
    folders = [Path(root, folder) for root in roots or () for folder in FOLDERS]
    if found := [str(folder) for folder in folders if folder.is_dir()]:
        os.environ.setdefault("WEFT_NVRTC_PATH", os.pathsep.join(found))
