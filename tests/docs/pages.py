import re

from tests.authoring import ROOT


def blocks(page, language):
    """The code blocks of one language on a page of the docs."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
