"""The options that pick among stored runs."""

import click

from workbench.cli import completion

study = click.option(
    "--study", shell_complete=completion.stored_study, help="Only this study's runs."
)
datasets = click.option(
    "-d",
    "--dataset",
    "datasets",
    multiple=True,
    metavar="NAME",
    shell_complete=completion.dataset,
    help="Only this data set.",
)
vectorizers = click.option(
    "-v",
    "--vectorizer",
    "vectorizers",
    multiple=True,
    metavar="NAME",
    shell_complete=completion.names("vectorizer"),
    help="Only this vectorizer.",
)
