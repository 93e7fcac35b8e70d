"""What one level of a category says, in whichever language knows most of it."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from importlib import resources
from typing import Any, NamedTuple

# Where two languages know as much of a phrase, the earlier one is believed.
LANGUAGES = """english german french spanish portuguese italian russian chinese chinese_traditional
    japanese korean""".split()

_UNSPACED = "\u3400-\u9fff\uac00-\ud7a3"  # each Han or Hangul character counts as a word
_KATAKANA = "\u30a1-\u30fa\u30fc"
_WORD = re.compile(rf"[{_UNSPACED}]|[{_KATAKANA}]+|[^\W_{_UNSPACED}{_KATAKANA}]+")
_ASIDE = re.compile(r"(?<=.)\(.*?\)|\bexcept\b.*")
_LONGEST_PHRASE = 10


class Evidence(IntEnum):
    VAGUE = 1  # "widget company"
    MODIFIER = 2  # "dental widgets"
    HEAD = 3  # "widget store"
    WHOLE = 4  # "store"


class Reading(NamedTuple):
    activity: str
    evidence: Evidence


class Term(NamedTuple):
    activity: str | None  # a filler such as "centre" has none
    is_vague: bool


@lru_cache(maxsize=100_000)
def words_of(text: str) -> tuple[str, ...]:
    """The words of a text, without case or accents."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return tuple(_WORD.findall(unicodedata.normalize("NFC", bare)))


@lru_cache(maxsize=100_000)
def read(level: str) -> Reading | None:
    """The activity that a level names, and how firmly; None if no language knows it."""
    words = words_of(_ASIDE.sub(" ", level.casefold().replace("_", " ")))
    readings = [language.read(words) for language in _languages()]
    return max(readings, key=lambda reading: reading[0])[1]


class Language:
    """One file of `languages/`, whose keys docs/activities.md explains."""

    def __init__(self, file: dict[str, Any]) -> None:
        self.head_first = file["head"] == "first"
        self.ignored = set(words_of(file.get("ignored", "")))
        self.links = set(words_of(file.get("links", "")))
        self.joins_words = file.get("joins_words", False)
        self.adjectives = tuple(words_of(file.get("adjectives", "")))
        self.stems = [(re.compile(f"(?:{end})$"), stem) for end, stem in file.get("stems", [])]
        self.terms: dict[str, Term] = {}
        self.stemmed: dict[str, Term] = {}
        endings = []
        for text, term in _listed(file):
            words = [word for word in words_of(text) if word not in self.ignored]
            self.terms["".join(words)] = term
            self.stemmed.setdefault("".join(map(self._stem, words)), term)
            if text.startswith("-"):
                endings.append(words[0])
        self.compound = re.compile(rf".{{2,}}?({'|'.join(endings) or '(?!)'})(?:e?n|e|s)?")

    def read(self, words: Sequence[str]) -> tuple[int, Reading | None]:
        """How many letters of the words this language knows, and what it makes of them."""
        words = [word for word in words if word not in self.ignored]
        if (whole := self._phrase(words, [*map(self._stem, words)])) and whole.activity:
            return 1000, Reading(whole.activity, Evidence.WHOLE)
        if self.joins_words and len(words) == 1:
            words = self._halves(words[0])
        # "Manufacture of beer" is a kind of manufacture, but "offices of dentists" is too vague.
        link = next((at for at, word in enumerate(words) if word in self.links), 0)
        letters, reading = self._read_parts(words)
        before = self._read_parts(words[:link])[1]
        return letters, before if before and before.evidence is Evidence.HEAD else reading

    def _halves(self, word: str) -> list[str]:
        """The two terms that a word such as `autorepair` is made of, or else the word."""
        cuts = ([word[:at], word[at:]] for at in range(4, len(word) - 2))
        known = (cut for cut in cuts if all(self._stem(half) in self.stemmed for half in cut))
        return next(known, [word])

    def _read_parts(self, words: list[str]) -> tuple[int, Reading | None]:
        letters, readings, at_head = 0, [], True
        for length, term in self._from_head(words):
            letters += length
            if term is None:
                at_head = False
            elif term.activity and not term.is_vague:
                evidence = Evidence.HEAD if at_head else Evidence.MODIFIER
                readings.append(Reading(term.activity, evidence))
            elif term.activity and at_head:
                readings.append(Reading(term.activity, Evidence.VAGUE))
        best = max(readings, key=lambda reading: reading.evidence, default=None)
        return letters if best else 0, best

    def _from_head(self, words: list[str]) -> Iterator[tuple[int, Term | None]]:
        """The longest terms one after another, from the head on, each with its count of letters."""
        stems, done = [*map(self._stem, words)], 0
        while left := len(words) - done:
            for size in range(min(left, _LONGEST_PHRASE), 0, -1):
                span = slice(done, done + size) if self.head_first else slice(left - size, left)
                if term := self._phrase(words[span], stems[span]):
                    break
            text = "".join(words[span])
            if term is None and (compound := self.compound.fullmatch(text)):
                text, term = compound[1], self.terms[compound[1]]
            if term or not text.endswith(self.adjectives):
                yield len(text) if term else 0, term
            done += size

    def _phrase(self, words: list[str], stems: list[str]) -> Term | None:
        # Words are run together, as Yelp's aliases and German compounds are.
        return self.terms.get("".join(words)) or self.stemmed.get("".join(stems))

    def _stem(self, word: str) -> str:
        for ending, stem in self.stems:
            if match := ending.search(word, 2):
                return word[: match.start()] + stem
        return word


def _listed(file: dict[str, Any]) -> Iterator[tuple[str, Term]]:
    tables = [(file["terms"], False), (file.get("vague", {}), True)]
    for table, is_vague in [*tables, ({None: file.get("fillers", "")}, True)]:
        for activity, texts in table.items():
            spelled = f"{texts} {texts.translate(str.maketrans(file.get('spellings', {})))}"
            yield from ((text, Term(activity, is_vague)) for text in dict.fromkeys(spelled.split()))


@cache
def _languages() -> list[Language]:
    files = (resources.files(__package__) / "languages" / f"{name}.toml" for name in LANGUAGES)
    return [Language(tomllib.loads(file.read_text(encoding="utf-8"))) for file in files]
