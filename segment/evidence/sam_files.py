"""Finds SAM 2.1's files: in a folder, in the Hugging Face cache, or on the hub."""

import re
from pathlib import Path

from huggingface_hub import try_to_load_from_cache

from segment.errors import InputError, SegmentError

DEFAULT_MODEL = "facebook/sam2.1-hiera-tiny"
DEFAULT_REVISION = "de431c4043854a71d8101e17995dfe596bf101a5"
FILES = "config.json", "model.safetensors"


def model_folder(model: str | None) -> Path:
    """The folder that holds `FILES`. Only a hub model that is not cached needs the network."""
    name = model or DEFAULT_MODEL
    if model is not None and (folder := Path(model).expanduser()).is_dir():
        if not all((folder / file).is_file() for file in FILES):
            raise InputError(
                f"{model} holds no model. Give a folder with the config.json and "
                f"model.safetensors of a SAM 2.1 model such as {DEFAULT_MODEL}."
            )
        return folder
    if not re.fullmatch(r"\w+([.-]\w+)*/\w+([.-]\w+)*", name, re.ASCII):
        raise InputError(f"--model {name} is neither a folder nor a hub name like {DEFAULT_MODEL}.")
    revision = DEFAULT_REVISION if name == DEFAULT_MODEL else None
    paths = [try_to_load_from_cache(name, file, revision=revision) for file in FILES]
    if not all(isinstance(path, str) for path in paths):
        paths = _download(name, revision)
    return Path(str(paths[0])).parent


def _download(name: str, revision: str | None) -> list:
    """The hub's client shows the progress."""
    from huggingface_hub import hf_hub_download

    try:
        return [hf_hub_download(name, file, revision=revision) for file in FILES]
    except Exception as error:  # The hub, its HTTP client and the disk each have their own.
        raise SegmentError(
            f"{name} is no folder, is not cached and could not be downloaded. Check the name and "
            "connect to huggingface.co once, or copy the model here and pass --model FOLDER."
        ) from error
