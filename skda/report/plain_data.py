"""A report's findings as data for JSON. The keys are a documented format: add, but never change."""

from typing import Any

from skda.report.advice import advise
from skda.report.findings import Findings
from skda.report.wording import cautions, verdict

_FORMAT = 1
_DISTANCES = (
    *("separability", "unknown_tokens", "unknown_types", "unknown_in_source"),
    *("effective_sample_size", "target_words", "source_words"),
)


def plain_data(found: Findings) -> dict[str, Any]:
    """Only dicts, lists, strings, finite numbers, booleans and None."""
    main = found.main(found.measured.scores if found.measured else found.estimated)
    return _plain(
        {
            "format": _FORMAT,
            "task": found.task,
            "n_source": found.n_source,
            "n_target": found.n_target,
            "verdict": " ".join(verdict(found)),
            "cautions": cautions(found),
            "main_score": {"name": found.main_score, **main._asdict()},
            "rare_class": found.rare_class,
            "can_tell": found.can_tell,
            "adapting": found.adapting,
            "estimated": found.estimated,
            "track_record": found.track_record,
            "measured": found.measured,
            "source": {"accuracy": found.source_accuracy, "f1": found.source_f1},
            "distance": {name: getattr(found.distance, name) for name in _DISTANCES},
            "class_mix": found.class_mix,
            "changed": found.changed,
            "lessons": found.lessons,
            "to_label": found.to_label,
            "advice": list(advise(found)),
        }
    )


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    value = value.item() if hasattr(value, "item") else value
    return round(value, 6) if isinstance(value, float) else value
