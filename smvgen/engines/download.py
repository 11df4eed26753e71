"""python -m smvgen.engines.download FOLDER: unpacks the pinned files into FOLDER/prefix.

On failure, the last line printed is the reason.
"""

import asyncio
import hashlib
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rattler import Channel, Client
from rattler.package_streaming import download_bytes, extract

from smvgen.engines.pins import CONDA_PACKAGES, MIRROR_VARIABLE, WHEELS

# The user's pip settings say where to look. These are about their own environment, and would
# clash with the pins. A variable also overrides pip's configuration files.
_PIP_OVERRIDES = {
    "PIP_CONSTRAINT": os.devnull,
    "PIP_REQUIREMENT": os.devnull,
    "PIP_REQUIRE_VIRTUALENV": "0",
}


class DownloadError(Exception):
    """Its message is for the user."""


async def fetch_python(staging: Path) -> None:
    channel = Channel(os.environ.get(MIRROR_VARIABLE) or "conda-forge").base_url.rstrip("/")
    for position, (name, pinned) in enumerate(CONDA_PACKAGES.items()):
        archive = staging / name
        try:
            # The first file is tiny, so a network that drops everything shows itself quickly.
            content = await _fetch(f"{channel}/linux-64/{name}", 3000 if position else 10)
        except Exception as error:  # py-rattler's errors share no base class
            # Its first line says what failed, and its last one why.
            first, *causes = str(error).strip().splitlines()
            reason = " ".join([first.rstrip(".") + ".", *causes[-1:]])
            raise DownloadError(f"Cannot download {name}: {reason}") from None
        if hashlib.sha256(content).hexdigest() != pinned:
            raise DownloadError(f"The download of {name} does not match its pinned hash.")
        archive.write_bytes(content)
        extract(archive, staging / "package")
        shutil.copytree(staging / "package", staging / "prefix", symlinks=True, dirs_exist_ok=True)
        shutil.rmtree(staging / "package")


async def _fetch(url: str, seconds: int) -> bytes:
    if url.startswith("file:"):
        return Path(url2pathname(urlsplit(url).path)).read_bytes()
    # The standard client retries, and finds credentials where conda's tools keep them.
    return await download_bytes(Client.default_client(timeout=seconds), url)


def fetch_wheels(staging: Path) -> None:
    pins = staging / "wheels.txt"
    pins.write_text("".join(f"{name} --hash=sha256:{pinned}\n" for name, pinned in WHEELS.items()))
    options = "--python-version 3.6 --abi cp36m --platform manylinux1_x86_64 --only-binary :all:"
    command = [sys.executable, "-P", "-m", "pip", "download", *options.split(), "--no-deps"]
    command += ["--require-hashes", "-r", str(pins), "-d", str(staging)]
    pip = subprocess.run(command, capture_output=True, text=True, env=os.environ | _PIP_OVERRIDES)
    if pip.returncode != 0:
        errors = [line for line in pip.stderr.splitlines() if line.startswith("ERROR")]
        raise DownloadError(f"pip cannot download PyNuSMV. {' '.join(errors[:1])}")
    for wheel in staging.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(staging / "prefix/lib/python3.6/site-packages")


def _run(staging: Path) -> int:
    try:
        staging.mkdir()
        asyncio.run(fetch_python(staging))
        fetch_wheels(staging)
    except Exception as error:  # py-rattler's errors share no base class
        known = isinstance(error, DownloadError)
        reason = str(error) if known else f"Cannot set up PyNuSMV: {error}."
        print(" ".join(reason.split()), flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # py-rattler's threads sometimes crash Python's own shutdown.
    os._exit(_run(Path(sys.argv[1])))
