"""The model options -> Settings."""

from argparse import Namespace

from smvgen.api import modelling
from smvgen.files import read_text
from smvgen.model.own_specs import specs_in_file


def settings_from(arguments: Namespace) -> modelling.Settings:
    return modelling.Settings(
        checks=arguments.checks.split(","),
        specs=specs_from(arguments),
        tolerance=arguments.tolerance,
        encoding=arguments.encoding,
        templates=arguments.templates,
        names=dict(arguments.names),
        n_jobs=arguments.jobs,
    )


def specs_from(arguments: Namespace) -> list[str]:
    filed = [spec for path in arguments.specs for spec in specs_in_file(read_text(path), str(path))]
    return [*arguments.spec, *filed]
