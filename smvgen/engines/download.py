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
from typing import NoReturn

from rattler import Channel, Client
from rattler.package_streaming import download_bytes, extract

from smvgen.engines.pins import CONDA_PACKAGES, WHEELS


async def fetch_python(staging: Path) -> None:
    channel = Channel(os.environ.get("SMVGEN_CONDA_CHANNEL") or "conda-forge").base_url.rstrip("/")
    for position, (name, pinned) in enumerate(CONDA_PACKAGES.items()):
        archive = staging / name
        # The first file is tiny, so a network that drops everything shows itself quickly.
        client = Client(timeout=3000 if position else 20)
        try:
            content = await download_bytes(client, f"{channel}/linux-64/{name}")
        except Exception as error:  # py-rattler's errors share no base class
            fail(f"Cannot download {name}: {str(error).splitlines()[0]}.")
        if hashlib.sha256(content).hexdigest() != pinned:
            fail(f"The download of {name} does not match its pinned hash.")
        archive.write_bytes(content)
        extract(archive, staging / "package")
        shutil.copytree(staging / "package", staging / "prefix", symlinks=True, dirs_exist_ok=True)
        shutil.rmtree(staging / "package")


def fetch_wheels(staging: Path) -> None:
    pins = staging / "wheels.txt"
    pins.write_text("".join(f"{name} --hash=sha256:{pinned}\n" for name, pinned in WHEELS.items()))
    options = "--python-version 3.6 --abi cp36m --platform manylinux1_x86_64 --only-binary :all:"
    command = [sys.executable, "-P", "-m", "pip", "download", *options.split(), "--no-deps"]
    command += ["--retries", "1", "--require-hashes", "-r", str(pins), "-d", str(staging)]
    pip = subprocess.run(command, capture_output=True, text=True)
    if pip.returncode != 0:
        errors = [line for line in pip.stderr.splitlines() if line.startswith("ERROR")]
        fail(f"pip cannot download PyNuSMV. {' '.join(errors[:1])}")
    for wheel in staging.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(staging / "prefix/lib/python3.6/site-packages")


def fail(reason: str) -> NoReturn:
    print(reason, flush=True)
    os._exit(1)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    try:
        folder.mkdir()
        asyncio.run(fetch_python(folder))
        fetch_wheels(folder)
    except Exception as error:  # py-rattler's errors share no base class
        fail(f"Cannot unpack PyNuSMV: {' '.join(str(error).split())}.")
    # Here and in `fail`: py-rattler's threads sometimes crash Python's own shutdown.
    os._exit(0)
