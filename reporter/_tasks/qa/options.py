"""The options of question answering, as the user gave them."""

from dataclasses import dataclass
from typing import Annotated

from reporter._core.flags import Flag


@dataclass(frozen=True)
class QAOptions:
    rules: Annotated[str, Flag("squad-v1, squad-v2, mlqa-zh or cmrc.", "NAME")] = "auto"
