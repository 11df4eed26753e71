"""The commands. A handler is named as module:function, and imported only when it runs."""

import argparse
from pathlib import Path
from typing import NoReturn

from smvgen.cli.options import common
from smvgen.cli.options.model import model, specs, templates
from smvgen.cli.options.names import names
from smvgen.cli.options.run import run
from smvgen.cli.options.sweep import sweep
from smvgen.cli.options.table import dialect, table
from smvgen.cli.options.tracking import periods
from smvgen.errors import InputError
from smvgen.version import __version__


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="smvgen",
        description="Tells you whether to trust a clustering, and why not.",
        epilog="Exit status: 0 passed, 1 failed, 2 bad input, 3 engine failure.",
    )
    parser.add_argument("--version", action="version", version=f"smvgen {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, handler: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(handler=handler)
        return added

    verify = command("verify", "runs:verify", "cluster a table, and say which clusters to trust")
    repair = command("repair", "runs:repair", "split, merge and move until nothing helps")
    repair.add_argument("--max-clusters", type=int, metavar="N", help="end with at most N")
    repair.add_argument(
        "--pin", action="append", metavar="CLUSTER", help="a cluster that must stay as it is"
    )
    for checking in (verify, repair):
        common.add(checking, run, table, names, model, common.engine, common.json)
        checking.add_argument(
            "--out", type=Path, metavar="DIR", help="store the run, its data and its reports"
        )
        common.fail_on(checking)

    compare = command("compare", "comparing:compare", "rank algorithms and cluster counts")
    common.add(compare, sweep, table, common.engine, common.json)

    assign = command("assign", "assigning:assign", "place new rows in a stored run's clusters")
    assign.add_argument("folder", type=Path, metavar="DIR", help="the stored run")
    assign.add_argument("rows", metavar="NEW", help="a table with the run's columns, or -")
    assign.add_argument("--out", type=Path, metavar="FILE", help="write the CSV there")
    assign.add_argument("--id", metavar="COL", help="the column that names the rows")
    assign.add_argument(
        "--missing", choices=["error", "drop"], help="for gaps (default: what the run did)"
    )
    dialect(assign.add_argument)

    track = command("track", "tracking:track", "follow clusters through periods, and check them")
    common.add(track, periods, specs, common.engine, common.json)

    precluster = command("precluster", "precluster:run", "is there structure; how many clusters?")
    common.add(precluster, table, common.seed, common.json)
    precluster.add_argument("--rule", choices=["valley", "mosorov", "modified"], default="valley")

    render = command("render", "runs:render", "write a run's SMV model, with no engine")
    common.add(render, run, table, names, model)
    render.add_argument("--out", type=Path, metavar="DIR", help="store the run (or FILE.smv alone)")

    check = command("check", "models:check", "check any SMV file")
    check.add_argument("model", type=Path, metavar="MODEL.smv")
    check.add_argument(
        "--run", type=Path, metavar="DIR", help="map answers back to this stored run"
    )
    common.add(check, common.engine, common.json, common.fail_on)

    explain = command("explain", "models:explain", "map a manual NuSMV run back to the data")
    explain.add_argument("folder", type=Path, metavar="DIR", help="the stored run")
    explain.add_argument("output", type=Path, metavar="OUTPUT", help="NuSMV's output or XML trace")
    common.add(explain, common.json, common.fail_on)

    recheck = command("recheck", "models:recheck", "does a stored run reproduce?")
    recheck.add_argument("folder", type=Path, metavar="DIR", help="the stored run")
    common.add(recheck, common.engine, common.json)

    graph = command("graph", "graph:run", "render and check the program graph")
    graph.add_argument("-k", type=int, required=True, help="the number of clusters")
    graph.add_argument("--kind", choices=["reassigning", "growing"], default="reassigning")
    graph.add_argument("--out", type=Path, metavar="FILE", help="also write the model")
    common.add(graph, templates, common.engine, common.json)

    engine = command("engine", "engine:run", "show the model checkers, or set up PyNuSMV")
    engine.add_argument("action", choices=["status", "install"])
    common.json(engine)
    return parser
