"""Mirrors on this machine. They serve junk, so reaching one shows as a bad hash."""

import base64
import hashlib
import os
import platform
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from smvgen.engines import download, installation
from smvgen.engines.pins import CONDA_PACKAGES
from smvgen.errors import EngineUnavailableError

REACHED = "pinned hash"


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.logins.append(self.headers["Authorization"])
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.end_headers()
        self.wfile.write(b"something else")

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror():
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.statuses, server.logins = [], []
        server.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def failure(tmp_path, monkeypatch):
    """Installs from an address, as a user with an empty home, and gives the error."""
    if platform.libc_ver()[0] != "glibc" or platform.machine() != "x86_64":
        pytest.skip("PyNuSMV is never downloaded on this platform")
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(("DBUS_", "RATTLER_", "NETRC")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("SMVGEN_NO_DOWNLOAD", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("SMVGEN_CACHE", str(tmp_path / "cache"))

    def install(address):
        monkeypatch.setenv("SMVGEN_CONDA_CHANNEL", address)
        with pytest.raises(EngineUnavailableError) as caught:
            installation.install()
        assert {path.name for path in tmp_path.glob("cache/*")} <= {"install.lock"}
        return str(caught.value)

    return install


def test_a_busy_mirror_is_tried_again(mirror, failure):
    mirror.statuses = [503]
    assert REACHED in failure(f"http://{mirror.host}/")
    assert len(mirror.logins) == 2


def test_the_login_comes_from_netrc(mirror, failure, tmp_path):
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login ada password made-up\n")
    assert REACHED in failure(f"http://{mirror.host}/forge")
    assert mirror.logins == [f"Basic {base64.b64encode(b'ada:made-up').decode()}"]


def test_a_folder_can_be_the_mirror(failure, tmp_path):
    folder = tmp_path / "my mirror"
    assert "Cannot download" in failure(folder.as_uri())
    (folder / "linux-64").mkdir(parents=True)
    (folder / "linux-64" / next(iter(CONDA_PACKAGES))).write_text("something else")
    assert REACHED in failure(folder.as_uri())
    assert REACHED in failure(str(folder))


@pytest.mark.parametrize(
    "address",
    [
        "http://ada:s3cret@{}/forge",
        "http://s3cret@{}/forge",
        "http://{}/t/s3cret/forge",
        "http://{}/a(b)/../x)s3cret/forge/",
        "http://{}/forge?token=s3cret",
        "http://ada:s3cret@{}:no-port/forge",
    ],
)
def test_a_token_is_never_printed(mirror, failure, address, caplog):
    mirror.statuses = [404]
    message = failure(address.format(mirror.host))
    assert message.startswith("Cannot")
    assert "s3cret" not in message + caplog.text


def test_nothing_is_downloaded_on_musl(mirror, failure, monkeypatch):
    monkeypatch.setattr(platform, "libc_ver", lambda: ("", ""))
    assert "glibc" in failure(f"http://{mirror.host}/")
    assert mirror.logins == []


@pytest.mark.parametrize("given_in", ["variable", "configuration"])
def test_the_users_constraints_leave_the_pins_alone(tmp_path, monkeypatch, given_in):
    wheel, staging = tmp_path / "tiny-1.0-py3-none-any.whl", tmp_path / "staging"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny.py", "")
        archive.writestr("tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        metadata = "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n"
        archive.writestr("tiny-1.0.dist-info/METADATA", metadata)
    pins = {"tiny==1.0": hashlib.sha256(wheel.read_bytes()).hexdigest()}
    monkeypatch.setattr(download, "WHEELS", pins)
    (tmp_path / "constraints.txt").write_text("tiny==3.0\n")
    (tmp_path / "pip.conf").write_text(f"[global]\nconstraint = {tmp_path}/constraints.txt\n")
    if given_in == "variable":
        monkeypatch.setenv("PIP_CONSTRAINT", str(tmp_path / "constraints.txt"))
    else:
        monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    staging.mkdir()
    download.fetch_wheels(staging)
    assert list(staging.rglob("tiny.py"))
