"""From a model's name to a GGUF file on disk."""

import shutil
import sys
from pathlib import Path

from selfverify._internal.base import cache_folder
from selfverify.errors import InputError, ModelError

DEFAULT = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
COMMON_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
CONVERTIBLE = {  # each repository's other files
    DEFAULT: ("model.safetensors",),
    "HuggingFaceTB/SmolLM2-360M-Instruct": ("model.safetensors",),
    "HuggingFaceTB/SmolLM2-135M-Instruct": ("model.safetensors",),
    "HuggingFaceTB/SmolLM3-3B": (
        "chat_template.jinja",
        "model-00001-of-00002.safetensors",
        "model-00002-of-00002.safetensors",
    ),
}


def is_embeddable(model: str) -> bool:
    return model in CONVERTIBLE or model.lower().endswith(".gguf")


def describe(model: str) -> tuple[str, str]:
    """The name that a lock records, and the identity that keys the reply cache."""
    if model in CONVERTIBLE:
        return (f"{model} (Q4_0)",) * 2
    path = Path(model).expanduser()
    if path.is_file():
        return path.name, f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns}"
    if model.count("/") < 2 or model.startswith(("/", ".", "~")):
        raise InputError(f"{model}: no such file. A model on the hub is written owner/repo/file.gguf.")
    return model, model


def fetch(model: str, *, progress: bool) -> Path:
    if model in CONVERTIBLE:
        return _converted(model, progress)
    if (path := Path(model).expanduser()).is_file():
        return path
    owner, repository, file = model.split("/", 2)
    return _download(f"{owner}/{repository}", file, progress)


def _converted(repository: str, progress: bool) -> Path:
    """Only a finished file gets the final name, so an interrupted run leaves nothing that looks usable."""
    from filelock import FileLock

    folder = cache_folder() / "models"
    target = folder / f"{repository.partition('/')[2]}-Q4_0.gguf"
    folder.mkdir(exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            from selfverify.llm.embedded.convert import convert

            scratch = target.with_suffix(".parts")
            for part in (*COMMON_FILES, *CONVERTIBLE[repository]):
                _download(repository, part, progress, into=scratch)
            if progress:
                print(f"Converting {repository} for llama.cpp (once).", file=sys.stderr)
            convert(scratch, scratch / target.name)
            (scratch / target.name).replace(target)
            shutil.rmtree(scratch)
    return target


def _download(repository: str, file: str, progress: bool, into: Path | None = None) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

    (enable_progress_bars if progress else disable_progress_bars)()
    try:
        return Path(hf_hub_download(repository, file, local_dir=into))
    except Exception as error:  # the hub's client lets its HTTP library's exceptions through
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"Cannot download {file} of {repository}: {cause} Run again to resume.") from None
