"""Keeps a folder's exports and summaries current, for commands that change one of its results.

In a folder that has none, this does nothing and loads nothing more.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from segment.batch.record import RECORD, read_record

if TYPE_CHECKING:
    from segment.annotations.classes import Classes
    from segment.annotations.importing import Imported
    from segment.batch.project import Project


def check_exports(
    folder: Path,
    source: Path,
    exports: Collection[str] = (),
    overwrite: bool = False,
    photos: Sequence[Path] = (),
    imported: "Imported | None" = None,
) -> list[str]:
    """Before the work: refuse what `refresh` would, and return the exports that it will write.

    Args:
        folder: Where the outputs of `photos` go.
        source: Where `photos` lie.
        exports: Those asked for. Others that are in the folder already are kept current too.
    """
    project = _project(folder, source, exports, None, overwrite, imported)
    if project is None:
        return []
    project.check([project.name_of(photo) for photo in photos])
    return project.exports


def refresh(
    folder: Path,
    source: Path,
    exports: Collection[str] = (),
    given: "Classes | None" = None,
    overwrite: bool = False,
    imported: "Imported | None" = None,
) -> list[Path]:
    """Bring the exports and summaries up to date with the reports, and return their paths."""
    project = _project(folder, source, exports, given, overwrite, imported)
    return project.refresh(within=source) if project else []


def _project(
    folder: Path,
    source: Path,
    exports: Collection[str],
    given: "Classes | None",
    overwrite: bool,
    imported: "Imported | None",
) -> "Project | None":
    folder, source = _roots(folder, source)
    record = read_record(folder)
    if not (exports or record.files):
        return None
    from segment.batch.project import Project

    project = Project(folder, source, record, exports, given, imported, overwrite)
    # A photo from elsewhere may share the folder: it changes nothing that the exports hold.
    return project if exports or project.is_same_source else None


def _roots(folder: Path, source: Path) -> tuple[Path, Path]:
    """A recursive batch's folders, if these are the same subfolder of each."""
    outer, photos = folder.resolve(), source.resolve()
    while not (outer / RECORD).exists():
        if not outer.name or outer.name != photos.name:
            return folder, source
        outer, photos = outer.parent, photos.parent
    within = f"{folder.resolve().relative_to(outer).as_posix()}/"
    covers = outer != folder.resolve() and any(
        name.startswith(within) for name in read_record(outer).outcomes
    )
    return (outer, photos) if covers else (folder, source)
