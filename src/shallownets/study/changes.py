"""Why jobs are to run again: what differs between their recipes and those that they last ran under."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shallownets.jobs.job import Job
from shallownets.jobs.receipt import Receipt, Recipe
from shallownets.sources import SOURCE_ROOT, source_path
from shallownets.study.sweep import Sweep
from shallownets.words import setting, some


def _leaves(value: Any, key: str, found: dict[str, dict[str, None]]) -> dict[str, dict[str, None]]:
    """Each setting's values, wherever in a job's runs it stands."""
    if isinstance(value, dict):
        for name, item in value.items():
            _leaves(item, name, found)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for item in value:
            _leaves(item, key, found)
    elif key not in ("reads", "folder"):
        found.setdefault(key, {})[setting(value)] = None
    return found


def _differences(old: Recipe, new: Recipe) -> Iterator[str]:
    for library in sorted(old.libraries.keys() & new.libraries.keys()):
        if old.libraries[library] != new.libraries[library]:
            yield f"{library} changed from {old.libraries[library]} to {new.libraries[library]}"
    before, after = _leaves(old.settings, "", {}), _leaves(new.settings, "", {})
    for key in sorted(before.keys() | after.keys()):
        if before.get(key, {}).keys() != after.get(key, {}).keys():
            was, now = (", ".join(values.get(key, ["nothing"])) for values in (before, after))
            if key in ("csv", "test_csv"):
                yield f"The file under `{key}` changed"
            else:
                yield f"`{key}` changed" + (f" from {was} to {now}" if len(was + now) < 80 else "")


def _latest(job: Job, root: Path) -> Receipt | None:
    earlier = sorted(root.glob(job.pattern.format("*")), key=lambda path: path.stat().st_mtime_ns)
    return Receipt.read(earlier[-1]) if earlier else None


def _edited(old: Recipe, new: Recipe) -> list[Path]:
    paths = (source_path(name) for name, digest in new.sources.items() if old.sources.get(name) != digest)
    return [path.relative_to(SOURCE_ROOT) for path in paths if path]


def changes(sweep: Sweep) -> Iterator[str]:
    """A line for each cause. A table or figure has a line only when no training has one."""
    study, root = sweep.study, sweep.root
    causes: dict[bool, dict[str, set[str]]] = {True: defaultdict(set), False: defaultdict(set)}
    for job in study.jobs.values():
        found = [f"{some(sweep.edited[job])} changed"] if job in sweep.edited else []
        if not (root / job.receipt).exists() and (earlier := _latest(job, root)):
            found += _differences(earlier.recipe, job.recipe)
            if edited := _edited(earlier.recipe, job.recipe):
                found.append(f"The code in {some(edited)} changed")
        for cause in found:
            name = f"{job.experiment}/{job.method}" if job.kind else job.experiment or job.rule
            causes[job.rule in study.outputs][cause].add(name)
    for cause, names in (causes[False] or causes[True]).items():
        yield f"{cause}, which affects {some(sorted(names))}."
