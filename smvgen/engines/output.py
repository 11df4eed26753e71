"""Reads what NuSMV and nuXmv print: verdicts, text traces and XML traces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree import ElementTree

from smvgen.engines.faults import REFUSALS
from smvgen.engines.protocol import Counterexample, EngineInfo, SpecAnswer
from smvgen.errors import InputError

_PROMPT = r"(?:(?:NuSMV|nuXmv) > *)*"
_VERDICT = re.compile(rf"{_PROMPT}-- (specification|invariant) (.*) is (true|false)")
_STATE = re.compile(r"-> (State|Input): (\d{1,9})\.(\d{1,9}) <-")
_BANNER = re.compile(r"\*\*\* This is (NuSMV|nuXmv) (\S+)")
_XML_START, _XML_END = "<counter-example", "</counter-example>"


class XmlTrace(NamedTuple):
    kind: str
    """That of the spec that it refutes: CTL, LTL or invariant. Empty for a simulation."""
    path: Counterexample


@dataclass
class _Verdict:
    formula: str
    kind: str
    holds: bool
    trace: int | None = None
    states: list[dict[str, str]] = field(default_factory=list)
    repeats: list[int] = field(default_factory=list)

    def frozen(self) -> SpecAnswer:
        path = Counterexample.of(self.states, self.repeats) if any(self.states[:1]) else None
        return SpecAnswer("", self.formula, self.kind, self.holds, path)


def read_banner(printed: str) -> EngineInfo:
    found = _BANNER.search(printed)
    return EngineInfo(found[1].lower(), found[2]) if found else EngineInfo("nusmv", "unknown")


def refuse_empty_models(printed: str) -> None:
    """NuSMV only warns of these, and then calls every spec true."""
    if re.search("The (initial )?states set of the finite state machine is empty", printed):
        raise REFUSALS["no initial state"]()
    if "A deadlock state is" in printed:
        raise REFUSALS["deadlock"]()
    if "of the finite state machine is empty" in printed:
        raise REFUSALS["no fair path"]()


def warns_of_compassion(printed: str) -> bool:
    return "contains COMPASSION declarations" in printed


def read_verdicts(printed: str) -> list[tuple[int | None, SpecAnswer]]:
    """Each verdict in the order printed, with the number of its trace."""
    verdicts: list[_Verdict] = []
    values: dict[str, str] | None = None
    inputs: dict[str, str] = {}
    for line in _lines(printed):
        if isinstance(line, XmlTrace):
            if verdicts and not verdicts[-1].holds and not verdicts[-1].states:
                verdicts[-1].kind = line.kind
                verdicts[-1].states += map(dict, line.path.changes)
                verdicts[-1].repeats += line.path.repeats
        elif found := _VERDICT.fullmatch(line):
            kind = "invariant" if found[1] == "invariant" else "CTL"
            verdicts.append(_Verdict(" ".join(found[2].split()), kind, found[3] == "true"))
            values, inputs = None, {}
        elif not verdicts or verdicts[-1].holds:
            continue
        elif line == "Trace Description: LTL Counterexample":
            verdicts[-1].kind = "LTL"
        elif line == "-- Loop starts here":
            verdicts[-1].repeats.append(len(verdicts[-1].states))
        elif found := _STATE.fullmatch(line):
            current = verdicts[-1]
            if current.trace not in (None, int(found[2])) or int(found[3]) <= len(current.states):
                values = None  # an interactive session shows a trace again
                continue
            if int(found[3]) > len(current.states) + 1:
                raise InputError(
                    f"State {found[2]}.{len(current.states) + 1} is not in the output."
                )
            current.trace, values = int(found[2]), inputs
            if found[1] == "State":
                current.states.append(values)
                inputs = {}
        elif values is not None and re.fullmatch(r"\S+ = \S+", line):
            name, _, value = line.partition(" = ")
            values[name] = value
    return [(verdict.trace, verdict.frozen()) for verdict in verdicts]


def read_xml_traces(printed: str) -> list[XmlTrace]:
    return [line for line in _lines(printed) if isinstance(line, XmlTrace)]


def _lines(printed: str) -> Iterator[str | XmlTrace]:
    """Any number of XML documents may stand among the text. Cutting them out drops any DTD."""
    text, *pieces = printed.split(_XML_START)
    yield from map(str.strip, text.splitlines())
    for piece in pieces:
        body, end, text = piece.partition(_XML_END)
        yield _xml_trace(_XML_START + body + end)
        yield from map(str.strip, text.splitlines())


def _xml_trace(document: str) -> XmlTrace:
    try:
        root = ElementTree.fromstring(document)
    except ElementTree.ParseError as error:
        raise InputError(f"The XML trace is cut short or damaged: {error}.") from error
    states = [
        {value.get("variable", ""): (value.text or "").strip() for value in state}
        for state in root.iter("state")
    ]
    repeats = [int(number) - 1 for number in re.findall(r"\d{1,9}", root.findtext("loops", ""))]
    first_word = root.get("desc", "").partition(" ")[0]
    kind = {"CTL": "CTL", "LTL": "LTL", "Simulation": ""}.get(first_word, "invariant")
    return XmlTrace(kind, Counterexample.of(states, repeats))
