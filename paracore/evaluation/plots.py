"""The experiments' plots, each saved with its points beside it as JSON."""

import collections
import statistics
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from paracore.evaluation.reports import REPORT_VERSION
from paracore.runtime import files

Points = Sequence[tuple[Any, float]]
_MARKERS = "os^Dv<>P"


def means_by(points: Iterable[tuple[Any, float]], fewest: int = 1) -> Points:
    """Returns the mean value of each key that has at least `fewest` values, sorted by key."""
    groups = collections.defaultdict(list)
    for key, value in points:
        groups[key].append(value)
    return [
        (key, statistics.fmean(own)) for key, own in sorted(groups.items()) if len(own) >= fewest
    ]


def plot(
    path: Path,
    series: Mapping[str, Points],
    labels: tuple[str, str],
    ideal: Points = (),
    histogram: tuple[str, Sequence[float]] | None = None,
) -> str:
    """Draws lines, or bars where the keys are text, and returns Markdown that shows the plot."""
    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.add_subplot(xlabel=labels[0], ylabel=labels[1])
    names = sorted({x for points in series.values() for x, _ in points if isinstance(x, str)})
    for index, (name, points) in enumerate(series.items()):
        xs, ys, width = [x for x, _ in points], [y for _, y in points], 0.8 / len(series)
        if names:
            places = [names.index(x) - 0.4 + (index + 0.5) * width for x in xs]
            axes.bar(places, ys, width, label=name)
            axes.set_xticks(range(len(names)), names)
        else:
            axes.plot(xs, ys, marker=_MARKERS[index % len(_MARKERS)], markersize=4, label=name)
    if ideal:
        axes.plot(*zip(*ideal, strict=True), color="black", linestyle=":", label="ideal")
    shown = [axes]
    if histogram:
        shown.append(behind := axes.twinx())
        (label, values), (low, high) = histogram, axes.get_xlim()
        whole = all(value % 1 == 0 for value in values)  # Then each number has a bin of its own.
        bins = [n + 0.5 for n in range(round(low), round(high))] if whole else 18
        behind.hist(values, bins, range=(low, high), color="0.88", label=label)
        behind.set(yticks=[], zorder=-1)
        axes.patch.set_visible(False)
    handles = [handle for own in shown for handle in own.get_legend_handles_labels()[0]]
    figure.legend(handles=handles, loc="outside upper center", ncols=3, frameon=False)
    with files.replacing(path.with_suffix(".png"), "wb") as stream:
        figure.savefig(stream, format="png", dpi=100, metadata={"Software": None})
    content = {"format_version": REPORT_VERSION, "x": labels[0], "y": labels[1], "series": series}
    files.write_json(path.with_suffix(".json"), content)
    return f"![{labels[1]}, by {labels[0]}]({path.name}.png)\n"
