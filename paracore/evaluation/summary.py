"""The report that `evaluate` prints about one system."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from paracore.evaluation.scores import Score, paired_bootstrap
from paracore.evaluation.suite import Outputs


def of(
    outputs: Outputs, scores: Mapping[str, Score], against: Mapping[str, Score] | None
) -> dict[str, Any]:
    report: dict[str, Any] = {"pairs": len(outputs), "unanswered": sum(not own for own in outputs)}
    report |= {name: score.value for name, score in scores.items()}
    if "bleu" in scores:
        report["signature"] = scores["bleu"].signature
    report["signatures"] = {name: score.signature for name, score in scores.items()}
    if against:
        report["against"] = {n: paired_bootstrap(scores[n], s) for n, s in against.items()}
    return report


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_shown(part)}" for name, part in value.items())
    return f"{value:.2f}" if isinstance(value, float) else "none" if value is None else str(value)


def _as_text(report: Mapping[str, Any]) -> str:
    lines, signatures = [], report.get("signatures", {})
    for name, value in report.items():
        if name.startswith("signature"):
            continue
        if isinstance(value, dict):
            lines += [f"{name}:", *(f"  {key}: {_shown(part)}" for key, part in value.items())]
        else:
            lines.append(f"{f'{name}: {_shown(value)}':32}{signatures.get(name, '')}".rstrip())
    return "\n".join(lines)


FORMATS: dict[str, Callable[[Any], str]] = {"text": _as_text, "json": json.dumps}
