"""One table, written in every format and form that the readers accept."""

import csv
import gzip
import io
import json

import openpyxl
import pandas as pd


def delimited(columns, delimiter=",", ending="\n", **dialect):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator=ending, **dialect)
    writer.writerows([list(columns), *zip(*columns.values(), strict=True)])
    return out.getvalue()


def records(columns):
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def json_lines(columns):
    return "".join(json.dumps(record) + "\n" for record in records(columns))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def _by_id(columns):
    return {record.pop("id"): record for record in records(columns)}


def _shouted(columns):
    return {f" {name.upper()} ": values for name, values in columns.items()}


# The file's name says its format; what comes before the first dot says its form.
FORMS = {
    "plain.csv": delimited,
    "quoted.csv": lambda columns: delimited(columns, quoting=csv.QUOTE_ALL),
    "crlf.csv": lambda columns: delimited(columns, ending="\r\n"),
    "unended.csv": lambda columns: delimited(columns)[:-1],
    "semicolons.csv": lambda columns: delimited(columns, ";"),
    "hinted.csv": lambda columns: "sep=;\n" + delimited(columns, ";"),
    "bom.csv": lambda columns: delimited(columns).encode("utf-8-sig"),
    "titled.csv": lambda columns: "Results of March\n\n" + delimited(columns) + ",,\n\n",
    "shouted.csv": lambda columns: delimited(_shouted(columns)),
    "indexed.csv": lambda columns: pd.DataFrame(columns).to_csv(),
    "packed.csv.gz": lambda columns: gzip.compress(delimited(columns).encode()),
    "plain.tsv": lambda columns: delimited(columns, "\t"),
    "quoted.tsv": lambda columns: delimited(columns, "\t", quoting=csv.QUOTE_ALL),
    "utf16.tsv": lambda columns: delimited(columns, "\t", "\r\n").encode("utf-16"),
    "records.json": lambda columns: json.dumps(records(columns), indent=1, ensure_ascii=False),
    "columns.json": json.dumps,
    "wrapped.json": lambda columns: json.dumps({"model": "m", "results": records(columns)}),
    "keyed.json": lambda columns: json.dumps(_by_id(columns)),
    "pandas.json": lambda columns: pd.DataFrame(columns).to_json(),
    "split.json": lambda columns: pd.DataFrame(columns).to_json(orient="split"),
    "lines.json": json_lines,
    "plain.jsonl": json_lines,
    "spaced.jsonl": lambda columns: json_lines(columns).replace("}\n", "}\r\n\r\n"),
    "packed.jsonl.gz": lambda columns: gzip.compress(json_lines(columns).encode()),
    "plain.parquet": lambda columns: pd.DataFrame(columns).to_parquet(),
    "plain.xlsx": lambda columns: workbook(data=[columns, *zip(*columns.values(), strict=True)]),
}
