import random

from workbench.api import Corpus, Dataset, Register, hookimpl, option

WORDS = {
    "praise": ["good", "great", "lovely", "works", "it", "is", "really", "the", "price"],
    "complaint": ["bad", "awful", "late", "broke", "it", "is", "really", "the", "price"],
}


class Template(Dataset):
    """Made-up reviews. This line is the plugin's help."""

    name = "template"
    # Each typed field is an option, as in `-d template:size=500`. Give a file as a `Path` option,
    # or list it in `files()`, and it is read again only when it changes.
    size: int = option(200, "How many documents.", ge=20)

    def load(self) -> Corpus:
        # Give the same rows every time. A corpus can also have an official split (`parts`),
        # `groups` of rows to keep in one fold, and `unlabelled` texts.
        rng = random.Random(0)
        labels = rng.choices(list(WORDS), k=self.size)
        texts = [" ".join(rng.choices(WORDS[label], k=6)) for label in labels]
        return Corpus(texts, labels)


@hookimpl
def register_datasets(register: Register) -> None:
    register(Template)
