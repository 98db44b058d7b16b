"""Keys for values, and two ways to tell whether files have changed."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path


def digest(*values: object) -> str:
    """A key for JSON-ready values."""
    encoded = json.dumps(values, sort_keys=True).encode()
    return hashlib.blake2b(encoded, digest_size=16).hexdigest()


def stamp(paths: Iterable[str | Path]) -> str:
    """A key that changes when any of these files, or any under these folders, is touched."""
    marks: list[tuple[object, ...]] = []
    for root in paths:
        for path in walk(Path(root)):
            try:
                stat = path.stat()
                marks.append((str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
            except OSError:
                marks.append((str(path),))
    return digest(marks)


def content(paths: Iterable[Path]) -> str:
    """A key for what the files hold, wherever they lie."""
    import xxhash

    hashes = []
    for root in paths:
        for path in walk(root):
            with path.open("rb") as file:
                hashes.append(hashlib.file_digest(file, xxhash.xxh3_128).hexdigest())
    return digest(hashes)


def walk(root: Path) -> Iterator[Path]:
    """The file, or every file under the folder."""
    if root.is_dir():
        for child in sorted(root.iterdir()):
            yield from walk(child)
    else:
        yield root
