"""Compile the catalogues. `pybabel compile` fails on them, as it takes "95% interval" for a % format."""

from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

for path in Path("reporter/_messages/locales").glob("*/LC_MESSAGES/messages.po"):
    with path.open("rb") as source, path.with_suffix(".mo").open("wb") as target:
        write_mo(target, read_po(source))
