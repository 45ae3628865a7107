"""Any text as LaTeX that pdflatex compiles without further packages."""

import re
import unicodedata
from itertools import groupby

from reporter._messages.catalogues import active_language
from reporter._render.characters import BREAK, one_line, with_breaks

LONGEST_WORD = 24

# XeLaTeX and LuaLaTeX print the first argument. pdflatex would stop at it, so it prints the second.
FALLBACK = r"\unicodeor"
FALLBACK_DEFINITION = rf"\providecommand{{{FALLBACK}}}[2]{{\ifdefined\Umathchar#1\else#2\fi}}"

# A Chinese table needs XeLaTeX with ctex anyway, so its source stays readable.
_CHINESE = re.compile("[“”…\\u3000-\\u303f\\u4e00-\\u9fff\\uff00-\\uffef]")

_MATH = {
    "−": "-", "×": r"\times", "÷": r"\div", "·": r"\cdot", "±": r"\pm", "≤": r"\leq", "≥": r"\geq",
    "≈": r"\approx", "≠": r"\neq", "→": r"\rightarrow", "←": r"\leftarrow", "↔": r"\leftrightarrow",
    "↑": r"\uparrow", "↓": r"\downarrow", "▲": r"\uparrow", "▼": r"\downarrow", "∞": r"\infty",
    "√": r"\surd", "∑": r"\Sigma", "∏": r"\Pi", "∩": r"\cap", "∪": r"\cup", "∈": r"\in", "✓": r"\surd",
    "<": "<", ">": ">", "|": "|", "°": r"^\circ", "′": "'", "µ": r"\mu", "λ": r"\lambda", "Λ": r"\Lambda",
}  # fmt: skip
_TEXT = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # or a row's \\ would read them
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}", '"': r"\texttt{\char34}", "“": "{``}", "”": "{''}", "‘": "{`}", "’": "{'}",
    "–": "{--}", "—": "{---}", "…": r"\ldots{}", "•": r"\textbullet{}", "†": r"\dag{}", "‡": r"\ddag{}",
    "§": r"\S{}", "€": r"\texteuro{}", "£": r"\pounds{}", "\xa0": "~", "\u2009": r"\,", "\u202f": r"\,",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}",
    "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}", "¿": "{?`}", "¡": "{!`}", BREAK: r"\allowbreak{}",
}  # fmt: skip
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_GREEK = re.compile(
    r"GREEK (?:SMALL LETTER (?P<small>(?!OMICRON)[A-Z]+)"
    r"|CAPITAL LETTER (?P<capital>GAMMA|DELTA|THETA|XI|PI|SIGMA|PHI|PSI|OMEGA))"
)


def escaped(text: str) -> str:
    characters = with_breaks(unicodedata.normalize("NFC", one_line(text)), LONGEST_WORD)
    runs = groupby(characters, key=lambda character: _command(character) is not None)
    latex = "".join(
        "".join(_command(c) or "" for c in run) if known else _unknown("".join(run)) for known, run in runs
    )
    return re.sub(r"(?<!\{)(?<!\{-)-(?=-)", "-{}", latex)  # a user's "--" is no dash


def _command(character: str) -> str | None:
    if active_language() == "zh" and _CHINESE.fullmatch(character):
        return character
    if character in _TEXT:
        return _TEXT[character]
    if character in _MATH:
        return f"${_MATH[character]}$"
    if character.isascii():
        return character
    if greek := _GREEK.fullmatch(unicodedata.name(character, "")):
        return f"$\\{greek['small'].lower() if greek['small'] else greek['capital'].title()}$"
    kind, _, code = unicodedata.decomposition(character).partition(" ")
    if kind in ("<super>", "<sub>") and " " not in code and (raised := _command(chr(int(code, 16)))):
        return rf"\text{kind.strip('<>')}script{{{raised}}}"
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return None


def _unknown(run: str) -> str:
    codes = " ".join(f"U+{ord(character):04X}" for character in run)
    return f"{FALLBACK}{{{run}}}{{[{codes}]}}"
