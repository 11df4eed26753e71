"""`check`, `explain` and `recheck`: the commands that start from a model or a stored run."""

import shlex
from argparse import Namespace

import smvgen
from smvgen import progress
from smvgen.api.stored import MODEL_SMV
from smvgen.cli.outcome import Outcome, Status, status_of_answer
from smvgen.engines.choice import choose_engine
from smvgen.engines.protocol import Question
from smvgen.errors import InputError
from smvgen.files import read_text
from smvgen.reports.answers import answer_dict, answer_text


def check(arguments: Namespace) -> Outcome:
    if arguments.model.is_dir():
        words = ["smvgen", "check", str(arguments.model / MODEL_SMV), "--run", str(arguments.model)]
        raise InputError(f"{arguments.model} is a folder. To check its model: {shlex.join(words)}")
    progress.tell("Model checking")
    if arguments.run:
        found = smvgen.check_edited(
            arguments.model, arguments.run, engine=arguments.engine, timeout=arguments.timeout
        )
        return Outcome(found.__repr__, found.to_dict, Status.of(found.passed(arguments.fail_on)))
    if arguments.fail_on:
        raise InputError("--fail-on names a verdict of a stored run, so it needs --run.")
    question = Question(read_text(arguments.model), timeout=arguments.timeout)
    answer = choose_engine(arguments.engine).ask(question)
    return Outcome(
        lambda: answer_text(answer), lambda: answer_dict(answer), status_of_answer(answer)
    )


def explain(arguments: Namespace) -> Outcome:
    found = smvgen.explain(arguments.folder, arguments.output)
    return Outcome(found.__repr__, found.to_dict, Status.of(found.passed(arguments.fail_on)))


def recheck(arguments: Namespace) -> Outcome:
    found = smvgen.recheck(arguments.folder, engine=arguments.engine, timeout=arguments.timeout)
    return Outcome(found.__repr__, found.to_dict, Status.of(found.reproduces))
