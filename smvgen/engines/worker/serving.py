"""One JSON question a line in, one JSON answer a line out, until the input ends."""

import json
import os
import sys
import tempfile
import threading
from typing import Any, TextIO

from pynusmv import init
from pynusmv.exception import NuSMVParsingError, PyNuSMVError

from .checking import Refusal, answer

# NuSMV recurses once for each BDD variable. Only the pages that it touches cost memory.
STACK_BYTES = 512 * 2**20


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # NuSMV prints as it likes, and must not garble the replies
    threading.stack_size(STACK_BYTES)
    threading.Thread(target=_serve, args=(replies,)).start()


def _serve(replies: TextIO) -> None:
    init.init_nusmv()
    _send(replies, {"ready": True})
    for line in sys.stdin.buffer:
        _send(replies, _reply(json.loads(line.decode())))
        init.deinit_nusmv()
        init.init_nusmv()


def _reply(question: Any) -> Any:
    # A file with no name leaves nothing behind if this process is killed.
    with tempfile.TemporaryFile() as model:
        model.write(question["smv"].encode())
        model.seek(0)
        try:
            return answer(f"/dev/fd/{model.fileno()}", question)
        except Refusal as refusal:
            return {"refused": str(refusal)}
        except NuSMVParsingError as error:
            return {"rejected": str(error)}
        except PyNuSMVError:
            return {"rejected": ""}  # NuSMV has printed the reason


def _send(replies: TextIO, message: Any) -> None:
    replies.write(json.dumps(message) + "\n")
    replies.flush()
