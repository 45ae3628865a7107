"""The usual names of columns."""

import re
import unicodedata
from dataclasses import dataclass


def folded(header: str) -> str:
    """One spelling for "Gold Label", "gold_label" and "goldLabel"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


@dataclass(frozen=True)
class Role:
    noun: str  # "the true labels"
    flag: str
    names: tuple[str, ...]  # folded; the earlier wins

    @classmethod
    def named(cls, noun: str, flag: str, *names: str) -> "Role":
        """Each of `names` holds names separated by spaces."""
        return cls(noun, flag, tuple(dict.fromkeys(folded(name) for name in " ".join(names).split())))


_TRUE = """
    y_true gold_label gold_labels gold true_label true_labels true_class ground_truth truth true gt
    actual actual_label actual_class expected expected_label
    真实标签 真实类别 真实值 真实 实际标签 实际类别 实际值 正确标签 金标
"""
_PREDICTED = """
    y_pred prediction predictions pred preds predicted predicted_label predicted_labels pred_label
    pred_labels prediction_label predicted_class pred_class predict y_hat model_prediction
    预测标签 预测类别 预测结果 预测值 预测
"""
_OUTPUT = "model_output system_output output outputs 模型输出 系统输出 输出"

ID = Role.named(
    "the ids",
    "--id-col",
    "id uid guid uuid example_id item_id sample_id instance_id pair_id segment_id seg_id row_id idx index",
    "编号 序号",
)
QUESTION_ID = Role.named("the ids", "--id-col", "id question_id qid qas_id query_id 问题编号", *ID.names)
TEXT = Role.named(
    "the texts",
    "--text-col",
    "text sentence utterance question source src input prompt document article tweet review content",
    "文本 句子 问题 原文 输入 内容",
)
TEXT_PAIRS = (
    ("premise", "hypothesis"),
    ("sentence1", "sentence2"),
    ("sentencea", "sentenceb"),
    ("question1", "question2"),
    ("text1", "text2"),
    ("texta", "textb"),
    ("句子1", "句子2"),
)
# Names that do not say whose values they are: in a file of predictions, they are the system's.
OUTCOME = Role.named(
    "the predictions", "--pred-col", "label labels class category answer caption 标签 类别 答案"
)

TRUE_LABEL = Role.named(
    "the true labels",
    "--truth-col",
    _TRUE,
    "label labels target targets reference references class category is_duplicate y 标签 标注 类别 分类",
)
PREDICTED_LABEL = Role.named("the predictions", "--pred-col", _PREDICTED, _OUTPUT)
SCORE = Role.named(
    "the scores",
    "--score-col",
    "y_score scores probabilities probs logits score probability prob proba y_prob y_proba logit",
    "得分 分数 概率",
)

TRUE_SIMILARITY = Role.named(
    "the true scores",
    "--truth-col",
    "gold_score true_score human_score",
    _TRUE,
    "human label labels target reference relatedness_score similarity_score similarity score",
    "标签 相似度 得分 分数",
)
PREDICTED_SIMILARITY = Role.named(
    "the predicted scores",
    "--pred-col",
    "y_score predicted_score pred_score model_score system_score 预测得分 预测分数",
    _PREDICTED,
    _OUTPUT,
    "cosine cosine_similarity score similarity 得分 分数 相似度",
)

REFERENCE = Role.named(
    "the references",
    "--truth-col",
    "references reference refs ref reference_text reference_summary reference_translation",
    "参考译文 参考摘要 参考答案 参考",
    _TRUE,
    "target targets tgt target_text label labels highlights summary translation answers answer output 摘要",
)
GENERATED = Role.named(
    "the predictions",
    "--pred-col",
    _PREDICTED,
    "hypothesis hypotheses hyp hyps candidate generated generated_text generated_summary generation mt",
    "translation_text summary_text 机器译文 生成结果",
    _OUTPUT,
    "response completion translation summary 译文",
)

ANSWER = Role.named(
    "the answers",
    "--truth-col",
    "gold_answers gold_answer true_answer answers answer answer_text 标准答案 参考答案 正确答案 答案",
    _TRUE,
    "references reference target label",
)
PREDICTED_ANSWER = Role.named(
    "the predictions",
    "--pred-col",
    "prediction_text predicted_answer pred_answer model_answer 预测答案",
    _PREDICTED,
    _OUTPUT,
    "response",
)

# For each role of a system, that of the truth it is scored against.
TRUTH_OF = {
    PREDICTED_LABEL: TRUE_LABEL,
    PREDICTED_SIMILARITY: TRUE_SIMILARITY,
    GENERATED: REFERENCE,
    PREDICTED_ANSWER: ANSWER,
}

_ROLES = (
    *(QUESTION_ID, TEXT, TRUE_LABEL, PREDICTED_LABEL, SCORE, TRUE_SIMILARITY, PREDICTED_SIMILARITY),
    *(REFERENCE, GENERATED, ANSWER, PREDICTED_ANSWER),
)
_MORE_OFTEN_VALUES = {"true", "y", "human", "generated"}

# A row that holds one of these is a header.
KNOWN_NAMES = frozenset(
    {name for names in (*(role.names for role in _ROLES), *TEXT_PAIRS) for name in names} - _MORE_OFTEN_VALUES
    | {
        "ref1",
        "reference1",
        "answer1",
        "sentiment",
        "intent",
        "polarity",
        "stance",
        "topic",
        "tag",
        "labelid",
    }
)
# Those of them that may well be a label or a short text in a file without a header.
LIKELY_VALUES = frozenset(
    {"question", "answer", "review", "article", "content", "summary", "response", "source"}
)
