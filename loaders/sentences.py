"""Sentences that remember how they were made, so that they can be said again in another language."""

import string
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    import gettext

LOCALE = Path(__file__).parent / "locale"


def printable(text: str) -> str:
    """Return the text with every control or formatting character spelled out, so that no terminal acts on it."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


class Text(str):
    """An English sentence, or a part of one, made of a template and named values. gettext has each template."""

    template: str
    values: dict[str, Any]
    many: str | None = None
    """The template's plural, if the value `count` chooses between the two."""

    def __new__(cls, template: str, /, **values: Any) -> Self:
        self = super().__new__(cls, template.format(**values))
        self.template, self.values = template, values
        return self

    @classmethod
    def plural(cls, one: str, many: str, /, *, count: int, **values: Any) -> Self:
        """Return the text of whichever of two templates suits the count."""
        self = cls(one if count == 1 else many, count=count, **values)
        self.template, self.many = one, many
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str.__new__, (type(self), str(self)), vars(self)


def joined(texts: Iterable[str], separator: str = ", ") -> Text:
    """Return these texts as one, in which each can still be translated."""
    values = {f"part{number}": text for number, text in enumerate(texts)}
    return Text(separator.join(f"{{{name}}}" for name in values), **values)


class _Translator(string.Formatter):
    def __init__(self, catalogue: "gettext.NullTranslations") -> None:
        self.catalogue = catalogue

    def text(self, text: Text) -> str:
        if text.many:
            return self.format(self.catalogue.ngettext(text.template, text.many, text.values["count"]), **text.values)
        return text.template and self.format(self.catalogue.gettext(text.template), **text.values)

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Text):
            return self.text(value)
        if format_spec == ",":
            return format(value, ",").replace(",", self.catalogue.pgettext("between thousands", ","))
        return format(value, format_spec)


@cache
def _translator(language: str) -> _Translator:
    import gettext  # The command line speaks English, and need not wait for this.

    return _Translator(gettext.translation("loaders", LOCALE, [language], fallback=True))


def translated(text: str, language: str) -> str:
    """Return one of the library's messages, notes or labels in a language such as "es", and safe to show.

    A language that the library lacks gives English. Text that came from an image stays as it is.
    """
    return printable(_translator(language).text(text) if isinstance(text, Text) else text)
