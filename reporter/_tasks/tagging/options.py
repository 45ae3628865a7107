"""The options of tagging, as the user gave them."""

from dataclasses import dataclass
from typing import Annotated

from reporter._core.flags import Flag


@dataclass(frozen=True)
class TaggingOptions:
    strict: Annotated[bool, Flag("Drop entities whose tags break the truth's scheme.")] = False
