"""One photo's way from its files to its outputs. Every command goes through here."""

from segment.job.loading import (
    load_marks,
    load_photo,
    make_segmenter,
    region_of,
    segment_photo,
    with_examples,
    with_learned,
)
from segment.job.records import as_approved, check_outputs, current_report, remove_outputs
from segment.job.request import Job, MarksSource
from segment.job.running import run_job, run_to_file, write_outputs

__all__ = [
    "Job",
    "MarksSource",
    "as_approved",
    "check_outputs",
    "current_report",
    "load_marks",
    "load_photo",
    "make_segmenter",
    "region_of",
    "remove_outputs",
    "run_job",
    "run_to_file",
    "segment_photo",
    "with_examples",
    "with_learned",
    "write_outputs",
]
