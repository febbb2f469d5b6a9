"""Run a quick part of the tests on emulated systems: platforms.py [aarch64] [windows]

It runs on x86-64 Linux, and keeps its environments in build/platforms. It needs micromamba, and
Debian's packages:

    apt install qemu-user libc6-arm64-cross libstdc++6-arm64-cross wine wine64
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent.resolve()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NEEDS = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["all"][1:]]
TOOLS = ["pytest", "pytest-timeout", "colorama", "tzdata"]
QUICK = ["tests/test_portability.py", "tests/jit"]
EMULATED_PYTHON = PROJECT["requires-python"].removeprefix(">=")


def call(*command):
    subprocess.run(command, cwd=ROOT, check=True)


def install(python, needs, *options):
    pip = [python, "-m", "pip", "install", "--quiet", "--upgrade", *options]
    call(*pip, "--only-binary=:all:", *needs, *TOOLS)
    call(*pip, "--force-reinstall", "--no-deps", ROOT)


def conda_python(folder, platform):
    if not folder.exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"]
        call(*create, "--prefix", folder, "--platform", platform, f"python={EMULATED_PYTHON}")


def foreign(folder, conda_platform, packages, *wheel_platforms):
    conda_python(folder, conda_platform)
    options = [f"--platform={platform}" for platform in wheel_platforms]
    options += [f"--python-version={EMULATED_PYTHON}", f"--target={folder / packages}"]
    install(sys.executable, NEEDS, *options)


def aarch64(folder):
    tags = (f"manylinux_2_{glibc}_aarch64" for glibc in range(17, 35))
    packages = f"lib/python{EMULATED_PYTHON}/site-packages"
    foreign(folder, "linux-aarch64", packages, "manylinux2014_aarch64", *tags)
    qemu = ["qemu-aarch64", "-cpu", "neoverse-n1", "-L", "/usr/aarch64-linux-gnu"]
    return [*qemu, folder / "bin" / "python", "-m", "pytest"], {"HUI_EMULATED": "1"}


def windows(folder):
    foreign(folder, "win-64", "Lib/site-packages", "win_amd64")
    # Wine's WMI hangs Python's platform module, and its C runtime lacks what numpy calls.
    (folder / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
    env = {
        "WINEPREFIX": str(folder / "wine"),
        "WINEDLLOVERRIDES": "ucrtbase=n,b",
        "WINEDEBUG": "-all",
    }
    return ["wine", folder / "python.exe", "-m", "pytest"], env


def passes(name):
    folder = ROOT / "build" / "platforms" / name
    command, env = TARGETS[name](folder)
    shutil.rmtree(folder / "cache", ignore_errors=True)
    # -P keeps the checkout off the path, so that it is the installed copy that runs.
    command.insert(command.index("-m"), "-P")
    command += [*QUICK, "--quiet", "--timeout=1800", "-p", "no:cacheprovider"]
    env = os.environ | env | {"HUI_CACHE_DIR": str(folder / "cache")}
    # Through pipes, as Python under wine cannot start on a stream that is a file.
    done = subprocess.run(command, cwd=ROOT, env=env, input=b"", capture_output=True)
    print((done.stdout + done.stderr).decode(errors="replace"), flush=True)
    return done.returncode == 0


TARGETS = {target.__name__: target for target in (aarch64, windows)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - TARGETS.keys():
        sys.exit(f"There is no target {min(unknown)}. Choose from: {', '.join(TARGETS)}.")
    results = {name: passes(name) for name in sys.argv[1:] or TARGETS}
    print(*(f"{name}: {'passed' if ok else 'FAILED'}" for name, ok in results.items()), sep="\n")
    sys.exit(not all(results.values()))
