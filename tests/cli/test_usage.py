"""Help, completion and slips of the keyboard. None of these starts a runner."""

import shlex

import click
import pytest
from click.testing import CliRunner

from workbench.cli import main


def commands(command=main, path=("workbench",)):
    yield " ".join(path), command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*path, name))


def completed(line):
    """What bash is offered at the end of this line."""
    environment = {
        "_WORKBENCH_COMPLETE": "bash_complete",
        "COMP_WORDS": line,
        "COMP_CWORD": str(line.count(" ")),
    }
    return CliRunner().invoke(main, env=environment, prog_name="workbench").output.split()


@pytest.mark.parametrize("name", dict(commands()))
def test_every_command_has_an_example_with_only_its_own_options(name):
    command = dict(commands())[name]
    examples = [line.strip() for line in command.help.partition("Example")[2].splitlines()]
    examples = [line for line in examples if line.startswith(name)]
    assert examples
    if not isinstance(command, click.Group):
        flags = {flag for option in command.params for flag in option.opts}
        words = (word for example in examples for word in shlex.split(example))
        assert {word for word in words if word.startswith("-")} <= flags


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("workbench run -v doc2", ["plain,doc2vec", "plain,doc2vecc"]),
        ("workbench run -d sst", ["plain,sst1", "plain,sst2"]),
        ("workbench run -d ./rev", ["file,./rev"]),
        ("workbench run --metric m", ["plain,macro-f1"]),
        ("workbench run recomm", ["plain,recommend"]),
        ("workbench results -v nothing", []),
        ("workbench plugins show trans", ["plain,transfer"]),
    ],
)
def test_tab_offers_the_names_that_fit(line, offered):
    assert completed(line) == offered


@pytest.mark.parametrize(
    "line",
    [
        "run ~no-such-user/study.toml",
        "run -d docstrings -v pretrained:vectors=~no-such-user/glove.txt",
        "datasets add mine data.csv --test ~no-such-user/test.csv",
        "export 3fa9 --out ~no-such-user/model",
    ],
)
def test_a_misspelt_home_folder_is_an_error_that_names_it(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text("text,label\ngood,a\nbad,b\n")
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code == 2
    assert "~no-such-user" in result.stderr
