"""The back end for a NuSMV or nuXmv executable."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from smvgen.engines import output
from smvgen.engines.children import Child, describe_exit
from smvgen.engines.faults import rejection
from smvgen.engines.protocol import Answer, Question, SpecAnswer
from smvgen.engines.scrutiny import scrutinised
from smvgen.errors import EngineCrashError, EngineUnavailableError, InputError

_BUILT, _VARIABLES, _FINISHED = "smvgen_built", "smvgen_variables", "smvgen_finished"
_LISTED = re.compile(r"^\d+ :(.*)\n\s*\[(\w+)\s+(\w+)\s+(\S+)\s+(\S+)\]", re.MULTILINE)
_KINDS = {"Invar": "invariant", "Quantitative": "COMPUTE"}


class Executable:
    def __init__(self, *candidates: str) -> None:
        found = next(filter(None, map(shutil.which, candidates)), None)
        if found is None:
            raise EngineUnavailableError(f"No {candidates[0]} executable is on the PATH.")
        self.location = str(Path(found).absolute())

    def ask(self, question: Question) -> Answer:
        return scrutinised(self._ask, question)

    def _ask(self, question: Question) -> Answer:
        try:
            status, printed, complaints = self._run(question)
        except OSError as error:
            raise EngineUnavailableError(f"Cannot run {self.location}: {error}.") from error
        # Later on, NuSMV says the same of the product with an LTL spec that cannot be false.
        output.refuse_empty_models(printed + complaints.partition(_BUILT)[0])
        if _FINISHED not in printed or status != 0:
            complaints = complaints.replace(_BUILT, "")
            if status >= 0 and re.search(r"line \d+", complaints):
                raise rejection(complaints)
            ending = f"{describe_exit(status)} before it finished. {complaints[-300:]}"
            raise EngineCrashError(" ".join(f"{self.location} {ending}".split()))
        if "PROPERTY LIST" not in printed or "deadlock" not in printed:
            raise EngineCrashError(f"{self.location} did not print what NuSMV prints.")
        # It prints six significant digits, so only a plain integer is exact.
        count = re.search(r"reachable states: (\d+) ", printed)
        variables = re.findall(r"(?m)^\s*(\S+) : ", printed.rpartition(_VARIABLES)[2])
        return Answer(
            output.read_banner(printed),
            self._specs(printed.partition(_VARIABLES)[0]),
            count and int(count[1]),
            variables=frozenset(variables),
        )

    def _run(self, question: Question) -> tuple[int, str, str]:
        with tempfile.TemporaryDirectory(prefix="smvgen-") as folder:
            Path(folder, "model.smv").write_text(question.smv, "utf-8")
            Path(folder, "commands").write_text("\n".join(_commands(question)) + "\n")
            child = Child(
                [self.location, "-s", "-source", "commands", "model.smv"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
            )
            with child.within(question.timeout):
                printed, complaints = child.process.communicate()
            child.end()
            return child.process.returncode, printed, complaints

    def _specs(self, printed: str) -> tuple[SpecAnswer, ...]:
        """Only the closing list of properties has their names, and it leaves none out."""
        try:
            paths = {
                str(trace): spec.counterexample for trace, spec in output.read_verdicts(printed)
            }
        except InputError as error:
            raise EngineCrashError(f"{self.location} printed a broken trace. {error}") from error
        listing = printed.rpartition("PROPERTY LIST")[2]
        rows = _LISTED.findall(listing)
        if len(rows) != len(re.findall(r"^\d+ :", listing, re.MULTILINE)):
            raise EngineCrashError(f"{self.location} listed its specs in an unknown form.")
        return tuple(
            SpecAnswer(
                "" if name == "N/A" else name,
                " ".join(formula.split()),
                _KINDS.get(kind, kind),
                {"True": True, "False": False}.get(status),
                paths.get(trace),
            )
            for formula, kind, status, trace, name in rows
        )


def _commands(question: Question) -> list[str]:
    return [
        "set on_failure_script_quits",
        "unset use_coi_size_sorting",  # sorting the specs is cubic in the variables
        "go",
        "compute_reachable",
        "check_fsm",
        *(["print_reachable_states"] if question.count_states else []),
        f"echo -2 {_BUILT}",
        *([] if question.counterexamples else ["unset counter_examples"]),
        "check_property",
        "show_property",
        f"echo {_VARIABLES}",
        *(["show_vars -V -s -f -i"] if question.watch is None else []),
        f"echo {_FINISHED}",
        "quit",
    ]
