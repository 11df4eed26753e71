"""`graph`: the program graph, rendered and checked."""

import math
from argparse import Namespace
from pathlib import Path

from smvgen import progress
from smvgen.cli.outcome import Outcome, status_of_answer
from smvgen.engines.choice import choose_engine
from smvgen.engines.protocol import Question
from smvgen.files import read_text, write_file
from smvgen.model.rendering import is_unedited, render_graph
from smvgen.reports.answers import answer_dict, answer_text


def run(arguments: Namespace) -> Outcome:
    smv = render_graph(arguments.k, arguments.kind == "growing", arguments.templates)
    if arguments.out:
        write_smv(arguments.out, smv)
    progress.tell("Model checking")
    question = Question(smv, count_states=True, timeout=arguments.timeout)
    answer = choose_engine(arguments.engine).ask(question)
    states = answer.reachable_states
    title = f"The {arguments.kind} program graph for k = {arguments.k:,}"
    return Outcome(
        lambda: f"{title} has no deadlock, and {_described(states)}.\n{answer_text(answer)}",
        lambda: answer_dict(answer) | {"k": arguments.k, "reachable_states": states},
        status_of_answer(answer),
    )


def write_smv(path: Path, smv: str) -> None:
    write_file(path, smv, is_ours=lambda existing: is_unedited(read_text(existing)))


def _described(states: int | None) -> str:
    if states is None:
        return "more reachable states than this engine can count (PyNuSMV can)"
    return (
        f"{states:,} reachable states"
        if states < 2**64
        else f"2^{math.log2(states):.2f} reachable states"
    )
