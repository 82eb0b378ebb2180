"""The ways to segment between which the page switches."""

from dataclasses import replace

from segment.errors import InputError
from segment.methods import FIND_ALL, METHODS
from segment.options import Options

_CHOICES = METHODS | {"find-all": FIND_ALL}


def method_of(options: Options) -> str:
    return "find-all" if options.find_all else options.method


def with_method(options: Options, method: str) -> Options:
    """These options for another method, less those that do not apply to it."""
    if method not in _CHOICES:
        raise InputError("There is no such method: reload the page.")
    special = {name for entry in _CHOICES.values() for name in entry.options}
    unused = {name: getattr(Options, name) for name in special - {*_CHOICES[method].options}}
    chosen = method if method in METHODS else Options.method
    return replace(options, method=chosen, find_all=method not in METHODS, **unused)
