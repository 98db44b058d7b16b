"""What the tests of plugins and exports share: a command, a plugin file and a data file."""

import csv
import random
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from click.testing import CliRunner

from workbench.cli import main

ROOT = Path(__file__).parents[1]
IMPORTS = "import os, sys\nimport numpy as np\nfrom workbench.api import *\n"
WORDS = {"pos": ["good", "great", "works", "price"], "neg": ["bad", "broke", "awful", "price"]}


def command(*arguments, status=0, stdin=None):
    """Call `workbench` in this process."""
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def process(*arguments, status=0, **options):
    """Call `workbench` in a new process."""
    line = [sys.executable, "-P", "-m", "workbench", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stderr
    return done


def write_plugin(workspace, stem, body, **classes):
    """`classes` names what each hook registers, as in `vectorizers="Mine, Other"`."""
    hooks = "".join(
        f"\n@hookimpl\ndef register_{kinds}(register):\n"
        f"    for cls in [{names}]:\n        register(cls)\n"
        for kinds, names in classes.items()
    )
    path = workspace.plugins / f"{stem}.py"
    path.write_text(IMPORTS + dedent(body) + hooks)
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def write_csv(path, *rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def reviews(count=120, seed=0):
    """Texts and their labels. Three words of each text are of its class, and the rest noise."""
    rng, noise = random.Random(seed), [f"w{number}" for number in range(30)]
    labels = [*WORDS] * (count // 2)
    words = (rng.choices(WORDS[c], k=3) + rng.sample(noise, rng.randint(1, 5)) for c in labels)
    return [" ".join(each) for each in words], labels


def write_reviews(path, header=("text", "label")):
    return write_csv(path, header, *zip(*reviews(), strict=True))
