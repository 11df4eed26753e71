"""The model options -> Settings."""

from argparse import Namespace

from smvgen.api import modelling


def settings_from(arguments: Namespace) -> modelling.Settings:
    return modelling.Settings(
        checks=arguments.checks.split(","),
        specs=arguments.spec,
        tolerance=arguments.tolerance,
        encoding=arguments.encoding,
        templates=arguments.templates,
    )
