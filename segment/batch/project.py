"""A folder of photos with its folder of results, and the files that cover them all."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from segment.annotations.classes import CLASSES_FILE, Classes
from segment.annotations.importing import Imported, project_classes
from segment.annotations.model import Annotated, Dataset, File
from segment.annotations.writers import WRITERS
from segment.batch import dataset, summary
from segment.batch.folder_files import check_files, write_changed
from segment.batch.outcome import Outcome, Status
from segment.batch.record import SUMMARIES, Record, stamp
from segment.batch.results import forget_others, is_result_of, report_path, reports_in, result_of
from segment.batch.summary import Row
from segment.io.atomic import write_files
from segment.io.names import stem_of
from segment.io.ownership import ForeignFileError, places
from segment.settings import EXPORTS

_LINKS = {"coco": "coco.json", "coco-rle": "coco-rle.json", "yolo": "yolo/data.yaml"}


@dataclass
class Project:
    """Attributes:
    asked: The kinds of output that the user named, with `SUMMARIES` in a batch.
    rows: As `refresh` found them.
    """

    folder: Path
    source: Path
    record: Record
    asked: Collection[str] = ()
    given: Classes | None = None
    imported: Imported | None = None
    overwrite: bool = False
    rows: list[Row] = field(default_factory=list)

    @cached_property
    def kinds(self) -> set[str]:
        """Those asked for, and those that are there already."""
        return {*self.asked, *self.record.kinds(self.folder)}

    @property
    def exports(self) -> list[str]:
        return [kind for kind in EXPORTS if kind in self.kinds]

    @cached_property
    def is_same_source(self) -> bool:
        """Whether the photos lie where they did or, having moved, are mostly those of before."""
        known = self.record.places or self.record.files
        if not known or {*self.record.places} & {*places(self.source, self.folder)}:
            return True
        same = [
            is_result_of(self.source / name, (self.folder / stem).parent, report)
            for name, stem, report in reports_in(self.folder, self._subfolders())
            # Others are those of single runs, which may be of photos from anywhere.
            if name in self.record.images or "thumbnail" in report["saved"]
        ]
        return not same or sum(same) > len(same) / 2

    def name_of(self, photo: Path) -> str:
        return Path(
            os.path.relpath(photo.parent.resolve() / photo.name, self.source.resolve())
        ).as_posix()

    def check(self, names: Sequence[str]) -> None:
        """Refuse, before any work on these photos, what `refresh` would refuse after it."""
        self._check_source()
        stand_ins = [Annotated(name) for name in sorted({*names, *self.record.images})]
        files = self._files(Dataset(self.source, self.folder, stand_ins, self._classes()), [])
        self._check_files((file.name for file in files), names)

    def begin(self) -> None:
        """Keep what `read_record` made of an older folder, whose reports are about to change."""
        self._adopt()
        self.record.save(self.folder)

    def refresh(self, within: Path | None = None, outcomes: Sequence[Outcome] = ()) -> list[Path]:
        """Write whatever is out of date, and return the paths of the exports and summaries.

        Args:
            within: The folder of a photo that has just been segmented.
            outcomes: A batch's. Each holds until another command changes that image's report.
        """
        self._check_source()
        self._adopt()
        if outcomes:
            self.record.outcomes = {
                outcome.name: [*astuple(outcome)[1:6], self._report_stamp(outcome)]
                for outcome in outcomes
            }
        if self.given and self.given.categories:
            self.record.label_names = self.given.names
        if self.imported:
            self.record.crowds = sorted(self.imported.crowds)
        self.rows = self._read_rows(within)
        data = self._dataset()
        files = list(self._files(data, self.rows))
        self._check_files((file.name for file in files), [image.name for image in data.images])
        if self.exports:
            write_files(self.folder, {CLASSES_FILE: data.classes.encode()})
        write_changed(self.folder, self.record, files)
        forget_others(self.folder, (row.result for row in self.rows if row.result))
        return [self.folder / top for top in dict.fromkeys(f.name.partition("/")[0] for f in files)]

    def _check_source(self) -> None:
        if not (self.is_same_source or self.overwrite):
            raise ForeignFileError(f"{self.folder} holds the results of another folder's images")

    def _adopt(self) -> None:
        if not self.is_same_source:
            self.record, self.is_same_source = Record(files=self.record.files), True
        self.record.places = places(self.source, self.folder)

    def _read_rows(self, within: Path | None) -> list[Row]:
        rows = {}
        for name, (status, error, has_result, iou, shape, seen) in self.record.outcomes.items():
            outcome = Outcome(name, Status(status), error, has_result, iou, tuple(shape))
            if seen == self._report_stamp(outcome):
                rows[name] = Row(outcome)
        subfolders = self._subfolders() | ({self.name_of(within / "_")[:-1]} if within else set())
        for name, stem, report in reports_in(self.folder, subfolders):
            outcome = rows[name].outcome if name in rows else Outcome(name, Status.DONE, "", True)
            outputs = (self.folder / stem).parent
            if outcome.has_result and is_result_of(self.source / name, outputs, report):
                result = result_of(stem, report)
                classes = dataset.class_names(result, self.record.label_names)
                counts = summary.count_objects(self.folder, result, classes)
                rows[name] = Row(outcome, result, tuple(classes), counts)
        return [row for _, row in sorted(rows.items()) if row.result or not row.outcome.has_result]

    def _dataset(self) -> Dataset:
        record, rows = self.record, [row for row in self.rows if dataset.is_exported(row)]
        names = [row.outcome.name for row in rows]
        record.images = dataset.number_images(names, record.images, self.source, self.imported)
        images = [
            dataset.annotated(row, record.images[row.outcome.name], self.source, self.folder)
            for row in rows
        ]
        used = (name for row in rows for name in row.classes)
        classes = dataset.with_used(
            self._classes(), used, bool(self.given and self.given.categories)
        )
        ids = (number or 0 for row in rows if row.result for number in row.result.ids)
        crowds = frozenset(record.crowds)
        return Dataset(self.source, self.folder, images, classes, crowds, max(ids, default=0))

    def _classes(self) -> Classes:
        return project_classes(self.given or Classes(), self.imported, self.source, self.folder)

    def _files(self, data: Dataset, rows: Sequence[Row]) -> Iterator[File]:
        for kind in self.exports:
            yield from WRITERS[kind](data)
        if SUMMARIES not in self.kinds:
            return
        links = [_LINKS.get(kind, f"{kind}/") for kind in self.exports]
        if "objects" in self.asked or any(
            row.result and row.result.file("objects") for row in rows
        ):
            links.insert(0, "objects.csv")
            yield File("objects.csv", partial(summary.objects_csv, self.folder, rows))
        title = self.source.resolve().name
        yield File(
            "index.html", partial(summary.contact_sheet, title, rows, ["summary.csv", *links])
        )
        yield File("summary.csv", partial(summary.summary_csv, rows))

    def _check_files(self, names: Iterable[str], photos: Iterable[str]) -> None:
        inputs = [self.source / name for name in photos]
        inputs += [image.entry.path for image in self.imported.images] if self.imported else []
        check_files(self.folder, self.record, names, inputs, self.overwrite)

    def _subfolders(self) -> set[str]:
        names = [
            name for name, entry in self.record.outcomes.items() if entry[0] != Status.NO_IMAGE
        ]
        return {str(PurePosixPath(name).parent) for name in (*names, *self.record.images)}

    def _report_stamp(self, outcome: Outcome) -> str | None:
        if outcome.status is Status.NO_IMAGE:  # Its name may be any text from a data set.
            return None
        stem = PurePosixPath(outcome.name).parent / stem_of(self.source / outcome.name)
        return stamp(report_path(self.folder, str(stem)))
