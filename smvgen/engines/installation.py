"""Sets up the private Python 3.6 that PyNuSMV's only wheels need, in the user's cache folder."""

import hashlib
import logging
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

from smvgen.engines.children import Child
from smvgen.engines.pins import CONDA_PACKAGES, MIRROR_VARIABLE, PYNUSMV_VERSION, WHEELS
from smvgen.errors import EngineTimeoutError, EngineUnavailableError

_DOWNLOAD_SECONDS = 3600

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

    if (sys.platform, platform.machine(), platform.libc_ver()[0]) != ("linux", "x86_64", "glibc"):
        raise EngineUnavailableError("smvgen can set up PyNuSMV only on x86-64 Linux with glibc.")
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
        _download(staging)
        shutil.rmtree(target, ignore_errors=True)
        (staging / "prefix").rename(target)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _download(staging: Path) -> None:
    """In a process of its own, so that its threads meet no notebook's event loop and no fork."""
    child = Child(
        [sys.executable, "-P", "-m", "smvgen.engines.download", str(staging)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    try:
        with child.within(_DOWNLOAD_SECONDS):
            printed, _ = child.process.communicate()
    except EngineTimeoutError:
        raise EngineUnavailableError("Downloading PyNuSMV took more than an hour.") from None
    child.end()
    if child.process.returncode != 0:
        last_words = _without_secrets(printed).strip().rpartition("\n")[2]
        raise EngineUnavailableError(last_words or "The download of PyNuSMV was stopped.")


def _without_secrets(message: str) -> str:
    """A token can stand in any part of an address but its host, so only that is left."""
    if mirror := os.environ.get(MIRROR_VARIABLE, "").strip().rstrip("/"):
        message = message.replace(mirror, f"${MIRROR_VARIABLE}")
    return re.sub(r"(\w+://)(?:\S*@)?([\w.-]*(?::\d+)?)\S*", r"\1\2/...", message)
