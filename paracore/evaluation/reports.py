"""Tables of scores as JSON and Markdown, with the claims that they test."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

from paracore.evaluation.scores import Score, paired_bootstrap
from paracore.runtime import files

REPORT_VERSION = 1
_PAPER = "the paper, on other data"


def markdown_table(headings: Sequence[str], rows: Sequence[Sequence[str]], right: range) -> str:
    """Returns a Markdown table in which the columns numbered in `right` are right-aligned."""
    rule = "|".join("--:" if index in right else "---" for index in range(len(headings)))
    head, *body = (f"| {' | '.join(row)} |" for row in (headings, *rows))
    return "\n".join([head, f"|{rule}|", *body]) + "\n"


def _cell(score: Score | None) -> str:
    value = score.value if score else None
    return "" if value is None else f"{value:.{2 if abs(value) < 1 else 1}f}"


@dataclasses.dataclass
class Table:
    title: str
    columns: Mapping[str, str]  # The heading of each measure.
    rows: dict[str, dict[str, Score]] = dataclasses.field(default_factory=dict)
    paper: dict[str, str] = dataclasses.field(default_factory=dict)
    claims: list[dict[str, object]] = dataclasses.field(default_factory=list)

    def add(self, row: str, scores: Mapping[str, Score], paper: str = "") -> None:
        self.rows[row] = dict(scores)
        self.paper |= {row: paper} if paper else {}

    def claim(self, measure: str, higher: str, lower: str) -> None:
        """Tests a paper's claim that one row scores more than another, if both were run."""
        if higher in self.rows and lower in self.rows:
            test = paired_bootstrap(self.rows[higher][measure], self.rows[lower][measure])
            if test:
                verdict = (
                    "holds" if test["low"] > 0 else "fails" if test["high"] < 0 else "not shown"
                )
                claim = f"{self.columns[measure]}: {higher} > {lower}"
                self.claims.append({"claim": claim, "verdict": verdict, **test})

    def markdown(self) -> str:
        headings = ["", *self.columns.values(), *([_PAPER] if self.paper else [])]
        rows = [
            [row, *(_cell(scores.get(name)) for name in self.columns), self.paper.get(row, "")]
            for row, scores in self.rows.items()
        ]
        right = range(1, len(self.columns) + 1)
        parts = [
            f"## {self.title}\n",
            markdown_table(headings, [r[: len(headings)] for r in rows], right),
        ]
        if self.claims:
            form = "{claim}\t{difference:+.2f} ({low:+.2f} to {high:+.2f})\t{verdict}"
            tested = [form.format(**claim).split("\t") for claim in self.claims]
            headings = ["the paper's claim", "difference (95% interval)", "here"]
            parts.append(markdown_table(headings, tested, range(1, 2)))
        return "\n".join(parts)

    def write(self, path: Path) -> str:
        """Writes the table to `path` with the suffixes .json and .md, and returns the Markdown."""
        scores = [score for row in self.rows.values() for score in row.items()]
        content = {
            "format_version": REPORT_VERSION,
            "title": self.title,
            "rows": {r: {n: s.value for n, s in own.items()} for r, own in self.rows.items()},
            "signatures": {name: score.signature for name, score in scores},
            "paper": self.paper,
            "claims": self.claims,
        }
        files.write_json(path.with_suffix(".json"), content)
        return write_markdown(path, self.markdown())


def write_markdown(path: Path, text: str) -> str:
    with files.replacing(path.with_suffix(".md")) as stream:
        stream.write(text)
    return text
