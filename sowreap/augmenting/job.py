"""Augments a data set on disk: shows progress, resumes a killed job and writes the output."""

from collections.abc import Callable, Mapping
from typing import Any

from paracore.io import journal
from paracore.io.items import Serve
from paracore.io.resumable import Settings
from paracore.pipeline.requests import parse_controls
from sowreap.augmenting.formats import Input, open_dataset
from sowreap.augmenting.labels import Embed
from sowreap.augmenting.selection import Selection


def run(
    source: Input,
    output: str,
    serve: Serve,
    embed: Embed,
    num: int,
    controls: Mapping[str, Any],
    settings: Callable[[], Settings],
) -> None:
    """Runs a job. `controls` apply to every row; `settings` returns those of `serve`."""
    parse_controls(controls)  # A bad value gets one message, not one for each row.
    dataset = open_dataset(source, output)
    selection = Selection(dataset, embed, num)
    job = {"verb": "augment", **source.settings(), **controls, **settings()}
    requests, total = selection.requests(controls), selection.request_count
    with journal.results(requests, total, "row", serve, output, job) as results:
        dataset.write(output, selection.additions(results))
    selection.report()
