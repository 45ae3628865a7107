"""One language model, asked for the bare answer and asked to reason first."""

from pathlib import Path

from .files import read_columns, write_columns
from .pretrained import FLAN_T5, generate

MAX_TOKENS = 80
PROMPTS = {
    "direct": "Answer the question.\n\n{question}",
    "step-by-step": "Answer the following question by reasoning step by step.\n\n{question}",
}


def regenerate(folder: Path) -> None:
    """Write the whole output for each prompt and each row of questions.csv."""
    questions = read_columns(folder / "questions.csv")
    for name, prompt in PROMPTS.items():
        outputs = generate(
            FLAN_T5, [prompt.format(question=text) for text in questions["question"]], MAX_TOKENS
        )
        write_columns(folder / f"{name}.csv", {"id": questions["id"], "output": outputs})
