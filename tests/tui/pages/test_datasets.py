import hashlib

from tests.tui.toys import Tickets
from tests.tui.user import opened


async def test_inspecting_and_browsing(finished):
    corpus = Tickets().load()
    pairs = zip(corpus.texts, corpus.labels, strict=True)
    matching = sum("refund" in text and label != "billing" for text, label in pairs)
    async with opened(finished, (120, 50)) as user:
        await user.press("6", "enter")
        await user.reads(r"Documents +180")
        await user.reads(r"billing +60 +33\.3% +█")
        await user.sees("Audit", "Tokens in a document")
        await user.press("b")
        await user.sees("180 documents", corpus.texts[0])
        await user.press("slash")
        await user.paste("refund -billing")
        await user.sees(f"{matching} documents")


async def test_fetching_verifies_the_file(empty, tmp_path):
    source = tmp_path / "words.txt"
    source.write_text("word")
    entry = '[files.{}]\nfile = "words.txt"\nhelp = "Words."\nchecksums = ["sha256:{}"]\n'
    checksum = hashlib.sha256(b"word").hexdigest()
    empty.catalogue.write_text(entry.format("sound", checksum) + entry.format("torn", "0" * 64))
    async with opened(type(empty)(empty.home, empty.cache, mirror=tmp_path)) as user:
        await user.press("6", "G", "f")
        await user.is_told("checksum")
        await user.press("up", "f")
        await user.is_told("sound is ready")
