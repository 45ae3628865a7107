"""Write the logs in this folder with the real tools and mock models.

In a separate environment, and in a folder outside any repository, whose address the logs would record:
pip install lm-eval inspect-ai && python write_logs.py
"""

import json
import shutil
from pathlib import Path

import datasets
import inspect_ai
import lm_eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, accuracy, match, mean, scorer
from inspect_ai.solver import generate
from lm_eval.api.model import LM
from lm_eval.loggers import EvaluationTracker

SUMS = [
    {"question": f"What is {a} plus {b}?", "answer": str(a + b), "size": "small" if a < 10 else "large"}
    for a, b in [(2, 3), (4, 4), (17, 25), (38, 49)]
]
COLOURS = [
    {"question": f"What colour is {thing}?", "choices": ["green", "white", "red"], "label": label}
    for thing, label in [("grass", 0), ("snow", 1), ("a ripe tomato", 2)]
]


def answer(question, skill):
    """Right on the first `skill` sums."""
    place = next(place for place, each in enumerate(SUMS) if each["question"] in question)
    return int(SUMS[place]["answer"]) + (place >= skill)


class Mock(LM):
    def __init__(self, skill):
        super().__init__()
        self.skill = skill

    def generate_until(self, requests):
        numbers = [answer(each.args[0], self.skill) for each in requests]
        return [f"The answer is {number}" if number % 2 else f"I make it {number}" for number in numbers]

    def loglikelihood(self, requests):
        return [(-float(len(each.args[1]) if self.skill < 3 else each.idx + 1), False) for each in requests]

    def loglikelihood_rolling(self, requests):
        raise NotImplementedError


def lm_eval_task(name, rows, **config):
    data = datasets.DatasetDict(test=datasets.Dataset.from_list(rows))
    prompt = "Question: {{question}}\nAnswer:"
    return {
        "task": name,
        "custom_dataset": lambda **_: data,
        "test_split": "test",
        "doc_to_text": prompt,
    } | config


def taking(name, pattern):
    return {
        "name": name,
        "filter": [{"function": "regex", "regex_pattern": pattern}, {"function": "take_first"}],
    }


def write_lm_eval(name, skill):
    tasks = [
        lm_eval_task(
            "sums",
            SUMS,
            output_type="generate_until",
            doc_to_target="answer",
            filter_list=[taking("strict-match", r"answer is (\d+)"), taking("flexible-extract", r"(\d+)")],
            metric_list=[{"metric": "exact_match"}, {"metric": "chrf"}],
        ),
        lm_eval_task(
            "colour_names",
            COLOURS,
            output_type="multiple_choice",
            doc_to_choice="choices",
            doc_to_target="label",
            metric_list=[{"metric": "acc"}, {"metric": "acc_norm", "aggregation": "median"}],
        ),
    ]
    tracker = EvaluationTracker(output_path="lm-eval")
    results = lm_eval.simple_evaluate(Mock(skill), tasks=tasks, log_samples=True, bootstrap_iters=0)
    samples = results.pop("samples")
    tracker.general_config_tracker.log_experiment_args("mock", f"pretrained={name}", None, None, False)
    # The rest describes the machine.
    tracker.save_results_aggregated({key: results[key] for key in ("results", "higher_is_better")}, samples)
    for task, rows in samples.items():
        tracker.save_results_samples(task, rows)


@scorer(metrics={"*": [mean()]})
def style():
    async def score(state, target):
        return Score(value={"words": len(state.output.completion.split()), "polite": state.epoch == 1})

    return score


@scorer(metrics=[accuracy()])
def judge():
    async def score(state, target):
        return Score(value="CPIN"[state.sample_id - 1])

    return score


def write_inspect(name, skill, log_format, epochs):
    seen = []

    def reply(messages, *_):
        question = messages[-1].text
        seen.append(question)
        output = ModelOutput.from_content(name, f"It is {answer(question, skill + seen.count(question) - 1)}")
        output.usage = ModelUsage()  # or Inspect downloads a tokenizer to count with
        return output

    samples = [
        Sample(each["question"], target=each["answer"], metadata={"size": each["size"]}) for each in SUMS
    ]
    task = inspect_ai.Task(samples, solver=generate(), scorer=[match(), judge(), style()], name="sums")
    model = get_model(f"mockllm/{name}", custom_outputs=reply)
    options = {"log_format": log_format, "epochs": epochs, "max_samples": 1, "display": "none"}
    (log,) = inspect_ai.eval(task, model, log_dir="inspect", **options)
    print(json.dumps({each.name: [m.value for m in each.metrics.values()] for each in log.results.scores}))


if __name__ == "__main__":
    for folder in ("lm-eval", "inspect"):
        shutil.rmtree(Path(folder), ignore_errors=True)
    write_lm_eval("old", 2)
    write_lm_eval("new", 3)
    write_inspect("old", 1, "json", 1)
    write_inspect("new", 2, "eval", 2)
