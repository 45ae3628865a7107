"""Other tools' files give the numbers that their plain content gives."""

import json

import pytest

from reporter import InputError

REFERENCES = ["The bus is late again today.", "Salt & pepper are on the shelf.", "She reads <unk> at night."]
OUTPUTS = ["The bus was late again today.", "Salt & pepper sit on the shelf.", "She reads <unk> by night."]
PLAIN = {"r.txt": "\n".join(REFERENCES), "h.txt": "\n".join(OUTPUTS)}


def segments(texts):
    return "".join(f'<seg id="{n}">{text.replace("&", "&amp;")}</seg>\n' for n, text in enumerate(texts, 1))


def sgml(kind, texts, order=(0, 1), authors=("a",)):
    parts = (texts[:2], texts[2:])
    documents = (
        f"<DOC sysid={author} docid='d{at}'>\n<p>\n{segments(parts[at])}</p>\n</DOC>\n"
        for author in authors
        for at in order
    )
    return f'<{kind} setid="x">\n{"".join(documents)}</{kind}>\n'


def xml(**systems):
    outputs = "".join(f'<hyp system="{name}"><p>{segments(own)}</p></hyp>' for name, own in systems.items())
    return (
        f'<?xml version="1.0"?>\n<dataset id="x"><collection><doc id="d"><src><p>{segments("uvw")}</p></src>'
        f'<ref translator="A"><p>{segments(REFERENCES)}</p></ref>{outputs}</doc>'
        f'<doc id="suite"><src><p>{segments("z")}</p></src></doc></collection></dataset>'
    )


FAIRSEQ = "2020-01-01 | INFO | loading\n" + "".join(
    f"S-{n}\tsrc\nT-{n}\t{REFERENCES[n]}\nH-{n}\t-0.3\tpie@@ ces\nD-{n}\t-0.3\t{OUTPUTS[n]}\nP-{n}\t-0.1\n"
    f"H-{n}\t-0.9\tworse\nD-{n}\t-0.9\tworse\n"
    for n in (2, 0, 1)
)


@pytest.mark.parametrize(
    ("words", "files"),
    [
        ("r.sgm h.sgm", {"r.sgm": sgml("refset", REFERENCES), "h.sgm": sgml("tstset", OUTPUTS, (1, 0))}),
        ("r.sgm h.txt", {"r.sgm": sgml("refset", REFERENCES, authors="ab")}),
        ("t.xml h.txt", {"t.xml": xml()}),
        ("t.xml", {"t.xml": xml(ours=OUTPUTS)}),
        ("t.xml --pred-col ours", {"t.xml": xml(theirs="abc", ours=OUTPUTS)}),
        ("generate.txt", {"generate.txt": FAIRSEQ}),
        ("r.txt generate.txt", {"generate.txt": FAIRSEQ}),
    ],
)
def test_translations_are_scored_without_their_markup(scored, words, files):
    expected, found = scored("generation r.txt h.txt", PLAIN), scored(f"generation {words}", files)
    assert (found["count"], found["scores"]) == (3, expected["scores"])
    assert "warning" not in found["notes"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (sgml("refset", REFERENCES).replace("</seg>", "", 1), "line 4: <seg> is not closed"),
        (sgml("refset", REFERENCES, (0, 0)), "line 10: segment “d0 › 1” is repeated"),
        (FAIRSEQ * 2, "segment 2 comes again"),
    ],
)
def test_damaged_markup_and_logs_are_refused(folder, content, cause):
    with pytest.raises(InputError, match=cause):
        folder.table("a.txt", content)


def test_json_lines_under_another_extension_get_a_warning(scored):
    files = {
        name: "\n".join(json.dumps({"summary": each}) for each in PLAIN[name].split("\n")) for name in PLAIN
    }
    assert "[warning] r.txt looks like JSON" in scored("generation r.txt h.txt", files)["notes"]
    assert not scored("generation r.txt h.txt --format lines")["notes"]
    found = scored("generation r.txt h.txt --format jsonl")
    assert found["scores"] == scored("generation r.txt h.txt", PLAIN)["scores"]


@pytest.mark.parametrize("flag", ["", "--truth-col 1"])
@pytest.mark.parametrize(
    ("truth", "predictions"),
    [
        (
            "__label__a so good\n__label__b bad\n__label__a fine by me\n",
            "__label__a\n__label__b\n__label__b\n",
        ),
        ("__label__a x y\n__label__b z\n__label__a w\n", "__label__a 0.9\n__label__b 0.8\n__label__b 0.6\n"),
        (
            "__label__a __label__b x\n__label__b z\n__label__a w\n",
            "__label__b __label__a\n__label__b\n__label__b\n",
        ),
        ("1 3:0.5 7:1\n2 1:1\n1 2:1e-3 4:1 9:1\n", "1\n2\n2\n"),
    ],
)
def test_a_label_before_words_or_features_is_read_alone(scored, truth, predictions, flag):
    found = scored(f"classification t.valid p.out {flag}", {"t.valid": truth, "p.out": predictions})
    assert found["scores"]["accuracy"] == pytest.approx(2 / 3)


def test_column_1_of_other_uneven_lines_gets_a_warning(scored):
    files = {"t.txt": "a so good\nb bad\na fine by me\n", "p.txt": "a\nb\nb\n"}
    assert "[warning] Column 1 of t.txt" in scored("classification t.txt p.txt --truth-col 1", files)["notes"]


SQUAD = json.dumps({"data": [{"paragraphs": [{"qas": [{"id": "q", "answers": [{"text": "x"}]}]}]}]})


@pytest.mark.parametrize(
    ("command", "name", "content", "advice"),
    [
        ("classification", "run.txt", "1 Q0 a 1 2.5 x\n1 Q0 b 2 1.5 x\n", "reporter ranking"),
        ("generation", "qrels", "1 0 a 1\n1 0 b 0\n", "reporter ranking"),
        ("generation", "t.conll", "Ann B-PER\nran O\n\nGo O\n", "reporter tagging"),
        ("classification", "dev.json", SQUAD, "reporter qa"),
        ("ranking", "dev.json", SQUAD, "reporter qa"),
        ("similarity", "generate.txt", FAIRSEQ, "reporter generation"),
    ],
)
def test_a_file_of_another_kind_names_its_command(run, command, name, content, advice):
    with pytest.raises(InputError, match=advice):
        run(f"{command} {name} {name}", {name: content})


def test_a_matrix_with_a_column_of_zeros_is_not_taken_for_judgments(scored):
    assert scored("classification t.txt t.txt", {"t.txt": "1 0 0 1\n0 0 1 1\n1 0 1 0\n"})["count"] == 3
