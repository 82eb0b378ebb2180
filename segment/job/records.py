"""What an image's report says of its outputs: whether they are ours, current or approved."""

import json
from collections.abc import Iterable
from dataclasses import asdict, fields, replace

import segment
from segment.io.atomic import check_targets, claimed, write_files
from segment.io.checksums import checksum
from segment.io.ownership import ForeignFileError, check_ours, places
from segment.job.request import Job
from segment.options import Options
from segment.outputs.report import FORMAT_VERSION, Report, is_cut_short, read_report, report_text
from segment.settings import ENDINGS, Reading

REPORT = "report.json"


def provenance(job: Job) -> Report:
    """The part of a report that decides the rest: while it holds, the outputs are up to date."""
    inputs = {role: {"name": p.name, "sha256": checksum(p)} for role, p in job.inputs.items()}
    if job.marked and not job.marks:
        inputs["marks"] = {"name": job.marked.path.name, "sha256": job.marked.checksum}
    options = asdict(job.options) | asdict(job.reading) | asdict(job.pointing) | asdict(job.saving)
    del options["kinds"], options["roi"]
    if backdrop := job.saving.backdrop_file:
        options["background"] = backdrop.name
    return {
        "format_version": FORMAT_VERSION,
        "version": segment.__version__,
        "inputs": inputs,
        "options": json.loads(report_text(options)),
    }


def earlier_report(job: Job) -> Report | None:
    return read_report(job.output(REPORT))


def as_approved(job: Job) -> Job | None:
    """The job with the options of its approved result, unless inputs or named options differ."""
    report, now = earlier_report(job), provenance(job)
    if report is None or not report["approved"]:
        return None
    used = now["options"] | report["options"]
    chosen = {field.name for kind in (Options, Reading) for field in fields(kind)} & used.keys()
    if job.pointing or any(used[name] != now["options"][name] for name in chosen & job.named):
        return None
    if _sums(report["inputs"], "backdrop") != _sums(now["inputs"], "backdrop"):
        return None
    values: Report = {name: tuple(v) if isinstance(v := used[name], list) else v for name in chosen}
    options = {field.name: values.pop(field.name) for field in fields(Options)}
    return replace(job, options=Options(**options), reading=replace(job.reading, **values))


def current_report(job: Job) -> Report | None:
    """The one rule for "up to date": the earlier report, if it is, and its outputs are whole."""
    approved = as_approved(job)
    report = same_result(approved or job, any_version=approved is not None)
    # An approved result is not worked out again just for the contact sheet's thumbnail.
    wanted = set(job.saving.kinds) - ({"thumbnail"} if approved else set())
    return report if report and wanted <= set(report["saved"]) else None


def same_result(job: Job, any_version: bool = False) -> Report | None:
    """The earlier report, if running again would give its outputs, and they are as written."""
    report, now = earlier_report(job), provenance(job)
    matches = (
        report is not None
        and (any_version or report["version"] == now["version"])
        and _sums(report["inputs"]) == _sums(now["inputs"])
        and all(report["options"].get(key, value) == value for key, value in now["options"].items())
        and all(is_whole(job, report, name) for name in report["files"])
    )
    return report if matches else None


def is_whole(job: Job, report: Report, name: str) -> bool:
    path, written = job.folder / name, report["checksums"].get(name)
    return checksum(path) == written if written else path.is_file() and path.stat().st_size > 0


def check_outputs(job: Job, names: Iterable[str] | None = None) -> None:
    """Refuse to replace what is not ours, or is another image's. `names` default to the usual.

    Raises:
        ForeignFileError: Unless `job.overwrite` is set.
    """
    names = list(_likely_names(job, job.saving.kinds) if names is None else names)
    check_targets((job.folder / name for name in names), job.inputs.values())
    if job.overwrite:
        return
    report = earlier_report(job)
    if report and not _is_same_photo(job, report):
        raise ForeignFileError(
            f"{job.folder} holds the results of another image named {job.output('*').stem}"
        )
    ours = _recorded(job, report) | dict.fromkeys(unlisted_files(job, report))
    for name in (*names, job.output(REPORT).name):
        check_ours(job.folder / name, ours)


def our_files(job: Job) -> list[str]:
    """The photo's earlier outputs, less any that someone has edited."""
    report, names = earlier_report(job), []
    if report and not (job.overwrite or _is_same_photo(job, report)):
        return []
    for name in (ours := _recorded(job, report)):
        try:
            check_ours(job.folder / name, ours)
            names.append(name)
        except ForeignFileError:
            continue
    return names


def remove_outputs(job: Job) -> None:
    """For an image that now fails or has no marks: its earlier results would pass for current."""
    if (names := our_files(job)) and not as_approved(job):
        write_files(job.folder, {}, job.inputs.values(), obsolete=names)


def unlisted_files(job: Job, report: Report | None) -> list[str]:
    """Version 0.1 listed only its last run's files, so older ones are known by name alone."""
    if report is None or report["checksums"]:
        return []
    written = job.output(REPORT).stat().st_mtime
    paths = [job.folder / name for name in _likely_names(job, ENDINGS)]
    paths += [
        job.output(f"mask-{value}.{end}") for value in report["areas"] for end in ("png", "tif")
    ]
    older = (path.name for path in paths if path.is_file() and path.stat().st_mtime <= written)
    return [name for name in older if name not in report["files"]]


def _recorded(job: Job, report: Report | None) -> dict[str, str | None]:
    ours = {name: report["checksums"].get(name) for name in report["files"]} if report else {}
    path = job.output(REPORT)
    if report or is_cut_short(path):
        ours[path.name] = None
    if not report and ours:  # The list of files was lost with the report.
        ours |= dict.fromkeys(_likely_names(job, job.saving.kinds))
    return ours | dict.fromkeys(claimed(path))


def _likely_names(job: Job, kinds: Iterable[str]) -> list[str]:
    """A stack's labels and masks are in the photo's own format."""
    endings = [ending for kind in kinds for ending in ENDINGS.get(kind, ())]
    suffix = job.photo.name.removeprefix(job.output("*").stem).lower().replace("tiff", "tif")
    if suffix in (".tif", ".nii.gz", ".nrrd"):
        endings += [f"{kind}{suffix}" for kind in kinds if kind in ("labels", "mask")]
    return [job.output(ending).name for ending in endings]


def _is_same_photo(job: Job, report: Report) -> bool:
    """It has the same content, or lies in the same place and so was edited."""
    used = _sums(report["inputs"])
    if used.get("photo") == checksum(job.photo):
        return True
    if "places" in report:
        return not set(report["places"]).isdisjoint(places(job.photo, job.folder))
    return used.get("marks") == checksum(job.marks) or job.photo.parent.samefile(job.folder)


def _sums(inputs: Report, *left_out: str) -> dict[str, str | None]:
    return {role: entry["sha256"] for role, entry in inputs.items() if role not in left_out}
