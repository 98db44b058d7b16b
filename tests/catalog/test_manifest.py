import json
import sys

import pytest

from tests.authoring import command, edit, write_plugin
from workbench.catalog import manifest
from workbench.catalog.manifest import Manifest
from workbench.errors import InputError

MINE = '''
class Mine(Vectorizer):
    """First line.

    More.
    """

    name = "mine"
    size: int = option(3, "How many.", ge=1)
'''
BROKEN = {
    "syntax": ("def (", "SyntaxError"),
    "raises": ("1 / 0", "raises.py, line 4"),
    "absent": ("import no_such_library", "No module named 'no_such_library'"),
    "neighbour": ("import raises", "from . import raises"),
    "exits": ("sys.exit(3)", "SystemExit"),
    "crashes": ("os.kill(os.getpid(), 9)", "SIGKILL"),
    "silent": ("", "registers nothing"),
    "hook": ("@hookimpl\ndef register_vectorisers(register): pass", "register_vectorisers"),
}


def version(workspace):
    return Manifest.load(workspace).describe("vectorizer", "mine").version


def test_plugins_are_described_once_and_never_in_the_client(workspace, tmp_path):
    imports = tmp_path / "imports"
    trace = f"print('loading'); open({str(imports)!r}, 'a').write('x')"
    path = write_plugin(workspace, "described.v2", trace + MINE, vectorizers="Mine")
    found = Manifest.load(workspace).describe("vectorizer", "mine")
    assert (found.summary, found.origin) == ("First line.", str(path))
    listed = json.loads(command("plugins", "list", "--format", "json").stdout)
    assert listed[-1] == {
        "kind": "vectorizer",
        "name": "mine",
        "source": "workspace",
        "about": "First line.",
    }
    assert "int ≥ 1  How many." in command("plugins", "show", "mine").stdout
    assert imports.read_text() == "x"
    assert not [name for name in sys.modules if name.startswith("workbench_local.described")]


def test_a_file_that_cannot_load_spoils_only_itself(workspace):
    write_plugin(workspace, "mine", MINE, vectorizers="Mine")
    for stem, (body, _) in BROKEN.items():
        write_plugin(workspace, stem, body)
    found = Manifest.load(workspace)
    assert found.choose("vectorizer", "concat:parts=mine+bow")
    assert len(found.problems) == len(BROKEN)
    for stem, (_, cause) in BROKEN.items():
        with pytest.raises(InputError, match=f"{stem}.py failed to load: .*{cause}"):
            found.choose("vectorizer", stem)
    assert "No module named 'no_such_library'" in command("plugins", "list").stdout


def test_an_import_that_hangs_is_given_up_until_the_file_changes(workspace, monkeypatch):
    Manifest.load(workspace)
    path = write_plugin(workspace, "mine", "os.read(os.pipe()[0], 1)" + MINE, vectorizers="Mine")
    with monkeypatch.context() as patch:
        patch.setattr(manifest, "IMPORT_SECONDS", 0.2)
        Manifest.load(workspace)
    assert "no answer within 0.2 s" in Manifest.load(workspace).problems[0].error
    edit(path, "os.read(os.pipe()[0], 1)", "")
    assert not Manifest.load(workspace).problems


@pytest.mark.parametrize(
    ("mishap", "lasts"),
    [
        ("os.kill(os.getpid(), 9)", False),
        ("os.kill(os.getpid(), 15)", False),
        ("raise MemoryError", False),
        ("os.abort()", True),
        ("raise ValueError", True),
    ],
)
def test_only_a_files_own_fault_is_remembered(workspace, tmp_path, mishap, lasts):
    (once := tmp_path / "once").touch()
    body = f"if os.path.exists({str(once)!r}): {mishap}"
    write_plugin(workspace, "mine", body + MINE, vectorizers="Mine")
    assert Manifest.load(workspace).problems
    once.unlink()
    assert bool(Manifest.load(workspace).problems) == lasts


def test_an_edit_during_the_import_is_noticed(workspace):
    saves = "from pathlib import Path\n"
    saves += "if 'Fir' 'st' in (text := Path(__file__).read_text()):\n"
    saves += "    Path(__file__).write_text(text.replace('Fir' 'st', 'New'))"
    write_plugin(workspace, "mine", saves + MINE, vectorizers="Mine")
    summaries = [Manifest.load(workspace).find("mine").summary for _ in range(2)]
    assert summaries == ["First line.", "New line."]


def test_a_bad_class_spoils_only_itself(workspace):
    others = """
class Nameless(Vectorizer): pass
class Twin(Mine): pass
class Typed(Vectorizer):
    name = "typed"
    table: dict = {}
class Bounded(Mine):
    name = "bounded"
    size = 0
class Wrong(Evaluator):
    name = "wrong"
"""
    registered = "Mine, Nameless, Twin, Typed, Bounded, Wrong, Mine()"
    write_plugin(workspace, "mine", MINE + others, vectorizers=registered)
    found = Manifest.load(workspace)
    assert found.choose("vectorizer", "mine")
    causes = "needs a name", "both named", "name it table_", "at least 1", *["a subclass of"] * 2
    for problem, cause in zip(found.problems, causes, strict=True):
        assert cause in problem.error


def test_a_duplicate_name_is_reported_with_both_sources(workspace):
    first, second = (write_plugin(workspace, stem, MINE, vectorizers="Mine") for stem in "ab")
    shadow = write_plugin(workspace, "c", MINE.replace("mine", "bow"), vectorizers="Mine")
    found = Manifest.load(workspace)
    bow = found.describe("vectorizer", "bow")
    assert (bow.source.label, found.find("mine").origin) == ("built-in", str(first))
    assert f"both {first} and {second}" in found.problems[0].error
    assert f"both {bow.origin} and {shadow}" in found.problems[1].error


def test_a_missing_library_says_how_to_install_it(workspace):
    needs = '    requires = {"no_such_library": "pip install such"}'
    write_plugin(workspace, "mine", MINE + needs, vectorizers="Mine")
    with pytest.raises(InputError, match="mine needs no_such_library: pip install such"):
        Manifest.load(workspace).choose("vectorizer", "mine")


def test_nothing_is_loaded_from_the_current_folder(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plugins").mkdir()
    for path in ("numpy.py", "plugins/mine.py"):
        (tmp_path / path).write_text("raise SystemError")
    write_plugin(workspace, "numpy", MINE, vectorizers="Mine")  # nor does this shadow NumPy
    found = Manifest.load(workspace)
    assert found.find("mine").source.label == "workspace"
    assert not found.problems


def test_the_version_follows_the_code_and_what_it_imports_but_not_comments(workspace):
    late = "    def fit(self, docs):\n        from ._shared import SCALE\n"
    path = write_plugin(workspace, "mine", MINE + late, vectorizers="Mine")
    versions = [version(workspace)]
    (shared := workspace.plugins / "_shared.py").write_text("SCALE = 1")
    versions.append(version(workspace))
    edit(shared, "1", "2")
    versions.append(version(workspace))
    edit(path, "option(3", "option(4")
    versions.append(version(workspace))
    assert len(set(versions)) == 4
    edit(path, "class Mine", "# A remark.\n\n\nclass Mine")
    assert version(workspace) == versions[-1]
