"""Sets up the private Python 3.6 that PyNuSMV's only wheels need, in the user's cache folder."""

import asyncio
import hashlib
import logging
import os
import platform
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs

from smvgen.errors import EngineUnavailableError

PYNUSMV_VERSION = "1.0rc8"
WHEELS = {
    f"pynusmv=={PYNUSMV_VERSION}": "779ac2054ab9d86a3e6d062ff6cad841ba73ec499437481f3276978edb68fdb3",
    "pyparsing==2.4.7": "ef9d7589ef3c200abe66653d3f1ab1033c3c419ae9b9bdb1240a85b024efc88b",
}
# Of Python's dependencies, only those that the worker loads.
CONDA_PACKAGES = {
    "python-3.6.15-hb7a2778_0_cpython.tar.bz2": "439a34f8bfb5b7860eea8361fbff192420df66bf8f399edadb0049f3468d68de",
    "libgcc-16.2.0-ha9f2e26_7.conda": "e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea",
    "libstdcxx-16.2.0-h934c35e_7.conda": "fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745",
    "libzlib-1.3.2-h25fd6f3_3.conda": "eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736",
}

logger = logging.getLogger("smvgen")


def prefix() -> Path:
    """Named after the pins, so that two versions of smvgen never disturb each other's engine."""
    cache = os.environ.get("SMVGEN_CACHE") or platformdirs.user_cache_dir("smvgen")
    pins = hashlib.sha256(repr((WHEELS, CONDA_PACKAGES)).encode()).hexdigest()[:8]
    return Path(cache).absolute() / f"pynusmv-{PYNUSMV_VERSION}-{pins}"


def identity() -> tuple[int, int] | None:
    """Tells one installation from the next. None if there is none."""
    try:
        status = prefix().stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def install(replacing: tuple[int, int] | None = None) -> None:
    """Install, unless another process has already replaced the installation that we saw."""
    from filelock import FileLock

    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise EngineUnavailableError("smvgen can set up PyNuSMV only on x86-64 Linux.")
    if os.environ.get("SMVGEN_NO_DOWNLOAD", "0") not in ("", "0"):
        state = "damaged" if replacing else "not installed"
        raise EngineUnavailableError(f"PyNuSMV is {state}, and SMVGEN_NO_DOWNLOAD is set.")
    target = prefix()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.parent / "install.lock"):
            if identity() in (None, replacing):
                _install_into(target)
    except OSError as error:
        raise EngineUnavailableError(
            f"Cannot set up PyNuSMV in {target.parent}: {error.strerror}. "
            "Set SMVGEN_CACHE to a folder that you can write to."
        ) from error


def _install_into(target: Path) -> None:
    logger.warning(
        "Setting up PyNuSMV, once. Downloading %s from conda-forge and %s with pip "
        "(57 MB, pinned by hash) into %s.",
        ", ".join("-".join(name.split("-")[:2]) for name in CONDA_PACKAGES),
        ", ".join(WHEELS),
        target,
    )
    # Only a finished installation gets the real name, so an interrupted one is never used.
    staging = target.with_name("unfinished")
    shutil.rmtree(staging, ignore_errors=True)
    try:
        # A notebook's thread already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _fetch_python(staging)).result()
        _fetch_wheels(staging)
        shutil.rmtree(target, ignore_errors=True)
        (staging / "prefix").rename(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


async def _fetch_python(staging: Path) -> None:
    from rattler import Channel, Client
    from rattler.package_streaming import download_to_path, extract

    channel = Channel(os.environ.get("SMVGEN_CONDA_CHANNEL") or "conda-forge").base_url.rstrip("/")
    staging.mkdir()
    for name, pinned in CONDA_PACKAGES.items():
        archive = staging / name
        try:
            await download_to_path(Client(timeout=300), f"{channel}/linux-64/{name}", archive)
        except Exception as error:  # py-rattler's errors share no base class
            reason = str(error).partition("\n")[0]
            raise EngineUnavailableError(f"Cannot download {name}: {reason}.") from error
        if hashlib.sha256(archive.read_bytes()).hexdigest() != pinned:
            raise EngineUnavailableError(f"The download of {name} does not match its pinned hash.")
        extract(archive, staging / "package")
        shutil.copytree(staging / "package", staging / "prefix", symlinks=True, dirs_exist_ok=True)
        shutil.rmtree(staging / "package")


def _fetch_wheels(staging: Path) -> None:
    pins = staging / "wheels.txt"
    pins.write_text("".join(f"{name} --hash=sha256:{pinned}\n" for name, pinned in WHEELS.items()))
    options = "--python-version 3.6 --abi cp36m --platform manylinux1_x86_64 --only-binary :all:"
    command = [sys.executable, "-P", "-m", "pip", "download", *options.split(), "--no-deps"]
    command += ["--retries", "1", "--require-hashes", "-r", str(pins), "-d", str(staging)]
    pip = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if pip.returncode != 0:
        errors = [line for line in pip.stderr.splitlines() if line.startswith("ERROR")]
        raise EngineUnavailableError(f"pip cannot download PyNuSMV. {' '.join(errors[:1])}")
    for wheel in staging.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(staging / "prefix/lib/python3.6/site-packages")
