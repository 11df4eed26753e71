import subprocess
import sys

import pytest

from smvgen.quoting import printable

RENDER = "render examples/iris.csv --history examples/iris-history.csv --checks process"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("stream", ["2>&-", "2>/dev/full", "<&-"])
@pytest.mark.parametrize(("command", "status"), [(RENDER, 0), ("render - -k 2 <&-", 2)])
def test_a_closed_or_full_stream_leaves_the_status_alone(stream, command, status):
    line = f'"$0" -m smvgen {command} {stream}'
    done = subprocess.run(["sh", "-c", line, sys.executable], stdout=subprocess.PIPE, text=True)
    assert (done.returncode, "MODULE" in done.stdout) == (status, status == 0)
    assert "smvgen: " not in done.stdout[:8]


@pytest.mark.parametrize(
    "text", ["Café\u00a0Müller", "山田\u3000花子", "می\u200cرود", "👩\u200d🔬"]
)
def test_spaces_and_joiners_are_shown_as_typed(text):
    assert printable(text) == text


@pytest.mark.parametrize("control", "\n\r\x1b\x85\x9b\u2028\u2029\u200f\u202e\u2066")
def test_what_could_forge_or_reorder_a_line_is_spelled_out(control):
    assert printable(f"a{control}b") == ascii(f"a{control}b")[1:-1]
