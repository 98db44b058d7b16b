from workbench.api import Preprocessor, Register, hookimpl, option


class Template(Preprocessor):
    """Cut each word to its first letters. This line is the plugin's help."""

    name = "template"
    # Each typed field is an option, as in `-p template:letters=4`.
    letters: int = option(5, "How many letters to keep.", ge=1)

    def word(self, word: str) -> str | None:
        # Called once for each distinct word; None drops it. Where a word's context matters,
        # implement `process(docs)`. To start from the raw text, subclass `Tokenizer`.
        return word[: self.letters]


@hookimpl
def register_preprocessors(register: Register) -> None:
    register(Template)
