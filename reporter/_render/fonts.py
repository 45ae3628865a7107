"""Which font to install for the characters that a PDF could not draw."""

import unicodedata
from collections.abc import Collection

from reporter._core.wording import counted, listed

_EAST_ASIAN = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH", "BOPOMOFO")


def missing_font_advice(characters: Collection[str]) -> str:
    ordered = sorted(characters)
    fonts = sorted({_font_for(character) for character in ordered})
    samples = listed([f"U+{ord(character):04X}" for character in ordered])
    return (
        f"The PDF shows a box for {counted(len(ordered), 'character')} that no installed font has "
        f"({samples}). Install {listed(fonts, limit=4)}, then write it again."
    )


def _font_for(character: str) -> str:
    script = unicodedata.name(character, "").partition(" ")[0]
    if script.startswith(_EAST_ASIAN):
        return "Noto Sans CJK (Debian package fonts-noto-cjk)"
    if unicodedata.category(character) == "So" and ord(character) >= 0x2600:
        return "Noto Color Emoji (Debian package fonts-noto-color-emoji)"
    if unicodedata.category(character) in ("Lo", "Mn", "Mc") and script != "COMBINING":
        return f"Noto Sans {script.title()} (Debian package fonts-noto-core)"
    return "the Noto fonts (Debian package fonts-noto)"
