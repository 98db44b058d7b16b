"""`export`, `predict` and `embed`."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TYPE_CHECKING

import click

from workbench.cli import completion
from workbench.cli.output import connect, say
from workbench.errors import InputError, PluginError
from workbench.text import counted

if TYPE_CHECKING:
    from workbench.export.model import Model
    from workbench.export.streams import Batches

_OUT = click.Path(dir_okay=False, path_type=Path)
_STANDARD_OUTPUT = Path("-"), Path("/dev/stdout")
_model_argument = click.argument("path", metavar="MODEL", type=click.Path(True, path_type=Path))


@click.command()
@click.argument("run_id", shell_complete=completion.run_id)
@click.option("--out", required=True, type=_OUT, help="The file to write.")
@click.option("--vectors", is_flag=True, help="Save only the word vectors, as gensim KeyedVectors.")
def export(run_id: str, out: Path, vectors: bool) -> None:
    """Refit a finished run's pipeline on all labelled rows, and save it as one file.

    `workbench results --ids` lists the runs; the start of an id is enough.

    \b
    Example:
      workbench export 3fa9 --out reviews.model
    """
    from workbench.cli.progress import preparing
    from workbench.client.export import export_model, export_vectors

    with preparing() as progress:
        if vectors:
            words, size = export_vectors(connect(), run_id, out, progress)
            saved = f"{counted(words, 'word vector')} of {size} dimensions"
        else:
            card = export_model(connect(), run_id, out, progress)
            rows = counted(card.n_documents, "document")
            saved = f"{card.vectorizer} with {card.evaluator}, fitted on {rows}"
    say(f"Saved {out}: {saved}.")


@click.command()
@_model_argument
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--out", type=_OUT, help="Default: standard output.")
@click.option(
    "--format", "form", type=click.Choice(["csv", "jsonl"]), help="Default: by --out, or csv."
)
def predict(path: Path, file: str, out: Path | None, form: str | None) -> None:
    """Give a label and probabilities for each row of FILE, in order.

    FILE takes the options of a data set's path, as in `new.csv:text=body`; `-` is standard input.
    Loading a model runs code from it, so use only models that you trust.

    \b
    Example:
      workbench predict reviews.model new.csv > labels.csv
    """
    from workbench.export.streams import write_predictions
    from workbench.workspace import replacing

    stdout, out = sys.stdout, None if out in _STANDARD_OUTPUT else out
    form = form or ("jsonl" if out and out.suffix == ".jsonl" else "csv")
    with _applying(path, file, out) as (model, texts):
        if out is None:
            count = write_predictions(model, texts, stdout, form)
        else:
            with replacing(out.resolve()) as draft, draft.open("w", encoding="utf-8") as stream:
                count = write_predictions(model, texts, stream, form)
    say(f"Labelled {counted(count, 'row')}.")


@click.command()
@_model_argument
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("--out", type=_OUT, help="A .npy or .parquet file. Default: .npy to standard output.")
def embed(path: Path, file: str, out: Path | None) -> None:
    """Give a vector for each row of FILE, in order.

    FILE takes the options of a data set's path, as in `new.csv:text=body`; `-` is standard input.
    Loading a model runs code from it, so use only models that you trust.

    \b
    Example:
      workbench embed reviews.model new.csv --out vectors.npy
    """
    from workbench.export.streams import write_npy, write_parquet
    from workbench.workspace import replacing

    stdout, out = sys.stdout, None if out in _STANDARD_OUTPUT else out
    if out.suffix not in (".npy", ".parquet") if out else stdout.isatty():
        raise InputError("Name a .npy or .parquet file to write, as in --out vectors.npy.")
    with _applying(path, file, out) as (model, texts):
        if out is None:
            with TemporaryFile() as spool:  # the header counts the rows, and a pipe cannot seek
                rows, width = write_npy(model, texts, spool)
                spool.seek(0)
                shutil.copyfileobj(spool, stdout.buffer)
        else:
            write = write_npy if out.suffix == ".npy" else write_parquet
            with replacing(out.resolve()) as draft, draft.open("wb") as stream:
                rows, width = write(model, texts, stream)
    say(f"Wrote {counted(rows, 'vector')} of {counted(width, 'dimension')}.")


@contextmanager
def _applying(path: Path, file: str, out: Path | None) -> Iterator[tuple["Model", "Batches"]]:
    """The model and the file's texts. What plugins print meanwhile stays out of the data."""
    from workbench.catalog.loading import build
    from workbench.client.export import destination
    from workbench.export.model import Model
    from workbench.export.streams import read

    try:
        with redirect_stdout(sys.stderr), _rereadable(file) as spec:
            dataset = build("dataset", spec)
            if out and destination(out) in (path.resolve(), getattr(dataset, "path", None)):
                raise InputError(f"{out} is an input. Name another file to write.")
            model = Model(path)
            yield model, read(dataset, model, say)
    except (InputError, OSError):
        raise
    except Exception as error:
        raise PluginError.of(error) from None


@contextmanager
def _rereadable(spec: str) -> Iterator[str]:
    """Telling a file's format takes several passes, so a pipe is first copied to a file."""
    name, colon, options = spec.partition(":")
    if name != "-" and not Path(name).is_fifo():
        yield spec
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with click.open_file(name, "rb") as pipe, copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield f"{copy}{colon}{options}"


COMMANDS = (export, predict, embed)
