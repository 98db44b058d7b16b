"""What the usual names of columns, files and folders mean."""

from typing import Literal

from workbench.api import Part

from .table import words

Role = Literal["text", "label", "group", "split", "other"]
Place = Part | Literal["unlabelled"]

_ROLES: dict[Role, str] = {
    "text": "text texts sentence review body content message comment document tweet post question "
    "description abstract phrase utterance feedback headline title sms doc query",
    "label": "label labels class target y category sentiment polarity topic intent stars rating "
    "score tag type genre emotion",
    "group": "group author user username speaker writer reviewer customer patient thread "
    "conversation session",
    "split": "split set subset partition part fold",
    "other": "id idx index no number date time timestamp url at created updated",
}
_ROLE_OF = {word: role for role, listed in _ROLES.items() for word in listed.split()}
_PLACES: dict[Place, str] = {
    "train": "train training",
    "dev": "dev development val valid validation",
    "test": "test testing",
    "unlabelled": "unlabelled unlabeled unsup unsupervised",
}
PLACE_OF = {word: place for place, listed in _PLACES.items() for word in listed.split()}


def role(column: str) -> Role | None:
    """What a column of this name holds, by its last word: `review_date` is no review."""
    *before, last = words(column) or [""]
    if len(before) > 1:
        return None
    if (
        before
        and last in ("id", "name", "index")
        and _ROLE_OF.get(before[-1]) in ("group", "label")
    ):
        return _ROLE_OF[before[-1]]
    return _ROLE_OF.get(last)


def place(name: str) -> Place | None:
    """The part that a file or folder is named after: `reviews_train.csv`, `test-00001.parquet`."""
    found = {PLACE_OF[word] for word in words(name) if word in PLACE_OF}
    if "unlabelled" in found:
        return "unlabelled"
    return found.pop() if len(found) == 1 else None
