"""Put `workbench report`'s tables into docs/reproduction.md: `python docs/splice.py`.

A table stands between `<!-- STUDY/TABLE -->` and `<!-- end -->`. The runs are the workspace's.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PAGE = Path(__file__).with_name("reproduction.md")
_SLOT = re.compile(r"(<!-- ([\w-]+)/([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def main() -> None:
    text = PAGE.read_text("utf-8")
    with TemporaryDirectory() as folder:
        for study in {slot[2] for slot in _SLOT.finditer(text)}:
            report = ["report", study, "--all", "--quick", "--out", f"{folder}/{study}"]
            subprocess.run([sys.executable, "-m", "workbench", *report], check=True)

        def filled(slot: re.Match[str]) -> str:
            table = Path(folder, slot[2], "tables", f"{slot[3]}.md").read_text("utf-8")
            return f"{slot[1]}{table.strip()}\n{slot[4]}"

        PAGE.write_text(_SLOT.sub(filled, text), "utf-8")


if __name__ == "__main__":
    main()
