"""Builds and runs projects that use Weft, away from the checkout."""

import atexit
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

INPUTS = Path(__file__).resolve().parent
ROOT = INPUTS.parents[2]
BUILD = Path(os.environ["WEFT_BUILD_DIR"])
CMAKE = os.environ["WEFT_CMAKE"]
DIGITS = sorted(ROOT.glob("examples/02_mnist/digits/*.csv"))[:2]


def scratch():
    """A new folder, with a space in its name."""
    folder = Path(tempfile.mkdtemp(prefix="weft test "))
    atexit.register(shutil.rmtree, folder)
    return folder


def run(*command, status=0, **options):
    """Returns all that the command prints. A status of None is any failure."""
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    right = done.returncode > 0 if status is None else done.returncode == status
    assert right, f"{command}: {done.returncode}\n{done.stdout}"
    return done.stdout


def write(folder, body):
    folder.mkdir(parents=True, exist_ok=True)
    head = "cmake_minimum_required(VERSION 3.25)\nproject(User LANGUAGES CXX)\n"
    (folder / "CMakeLists.txt").write_text(head + body)


def configure(source, build, status=0, **variables):
    flags = [f"-D{name}={value}" for name, value in variables.items()]
    return run(CMAKE, "-S", source, "-B", build, *flags, status=status)


def build(folder, *targets, status=0):
    chosen = ["--target", *targets] if targets else []
    return run(CMAKE, "--build", folder, "--parallel", "2", *chosen, status=status)


def get_toolchain(compiler):
    """The variables of the build under test, for a build that reuses its objects.

    Those must be linked by the compiler that made them.
    """
    cache = (BUILD / "CMakeCache.txt").read_text().splitlines()
    kept = "CMAKE_C_COMPILER", "MLIR_DIR", "LLVM_DIR", "CMAKE_PREFIX_PATH"
    kept += ("WEFT_UNITY_BUILD",)
    return {"CMAKE_CXX_COMPILER": compiler} | {
        line.split(":")[0]: line.split("=", 1)[1]
        for line in cache
        if line.split(":")[0] in kept
    }


def copy_example(folder):
    """Returns the copy of the client and server example."""
    for name in ("02_mnist", "07_client_server"):
        shutil.copytree(ROOT / "examples" / name, folder / name)
    return folder / "07_client_server"


def parameter_hash(he_run, path):
    return re.search(r"parameter hash: +(\w+)", run(he_run, "inspect", path))[1]


class Client:
    """A machine with no compiler, and nothing of the program but client.weft."""

    def __init__(self, client_file):
        self.folder = scratch()
        shutil.copy(client_file, self.folder / "client.weft")

    def run(self, *command, **options):
        return run(*command, cwd=self.folder, env={"PATH": self.folder}, **options)


class ExampleClient(Client):
    def __init__(self, client_file, program):
        super().__init__(client_file)
        self.program = shutil.copy(program, self.folder)

    def step(self, name, *files):
        return self.run(self.program, name, "client.weft", "my.sk", *files)

    def keygen(self):
        self.step("keygen", "my.ek")

    def encrypt(self, digit):
        self.step("encrypt", digit, "in.ct")

    def predict(self):
        return int(self.step("decrypt", "out.ct"))


class ToolClient(Client):
    def __init__(self, client_file, he_run):
        super().__init__(client_file)
        self.he_run = he_run

    def keygen(self):
        self.run(self.he_run, "keygen", ".", "--secret-key=my.sk", "--eval-keys=my.ek")

    def encrypt(self, digit):
        self.run(
            self.he_run, "encrypt", ".", "--key=my.sk", "--input", digit, "-o=in.ct"
        )

    def predict(self):
        text = self.run(
            self.he_run, "decrypt", ".", "--secret-key=my.sk", "--input=out.ct"
        )
        scores = [float(score) for score in text.split(",")]
        return scores.index(max(scores))


def classify(client, *server):
    """The command `server` turns my.ek and in.ct into out.ct, in its own folder."""
    folder = scratch()
    client.keygen()
    shutil.move(client.folder / "my.ek", folder)
    for digit in DIGITS:
        client.encrypt(digit)
        shutil.copy(client.folder / "in.ct", folder)
        run(*server, cwd=folder)
        shutil.copy(folder / "out.ct", client.folder)
        assert client.predict() == int(digit.stem[-1]), digit


def example_server(built):
    return built / "server", built / "mnist.weights", "my.ek", "in.ct", "out.ct"


def tool_server(he_run, app):
    files = "--eval-keys=my.ek", "--input=in.ct", "-o=out.ct"
    return he_run, "eval", app, "--target=reference", *files


def check_example(built):
    client = ExampleClient(built / "client.weft", built / "client")
    classify(client, *example_server(built))


def pack(generator, folder, *flags):
    cpack = Path(CMAKE).with_name("cpack")
    run(cpack, "-G", generator, "-B", folder, *flags, cwd=BUILD)
