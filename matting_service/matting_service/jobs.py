"""Which file each picture or video becomes, such that no result replaces another or an original."""

import mimetypes
import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from matting_service import saving
from matting_service.photos import NAMES, looks_like_picture
from matting_service.saving import is_our_output
from matting_service.video.encoding import CODECS
from tracking_util.errors import InputError

OTHER_VIDEOS = (".mkv", ".m4v", ".mts", ".m2ts", ".flv", ".wmv")  # not in every system's list


class Job(NamedTuple):
    source: Path
    output: Path
    mask: Path | None

    @property
    def is_video(self) -> bool:
        return self.output.suffix.lower() in CODECS


def looks_like_video(path: Path) -> bool:
    kind = mimetypes.guess_type(path.name)[0] or ""
    return kind.startswith("video/") or path.suffix.lower() in OTHER_VIDEOS


def files_under(folder: Path) -> list[Path]:
    """With broken links, so that they are reported, but without hidden files, pipes and devices."""

    def refuse(error: OSError) -> None:
        raise error

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if path.is_file() or not path.exists())


def _names(sources: list[Path], suffix: str) -> list[Path]:
    """a.jpg becomes a.png; if that is taken twice, they become a.jpg.png and a.png.png."""
    names = {source: source.with_suffix(suffix) for source in sources}
    while True:
        uses = Counter(names.values())
        longer = {s: s.with_name(s.name + suffix) for s, name in names.items() if uses[name] > 1}
        if not longer:
            return list(names.values())
        names |= longer


def _mask_for(relative: Path, masks: Path) -> Path:
    candidates = [
        relative.with_name(f"{relative.name}.png"),
        relative.with_suffix(".png"),
        relative,
    ]
    return next(
        (masks / name for name in candidates if (masks / name).exists()), masks / candidates[1]
    )


def _pictures(source: Path, output: Path, mask: Path | None) -> list[Path]:
    """Those of a folder, without earlier results or the masks."""
    if output.is_file() or (mask and not mask.is_dir()):
        raise InputError(f"{source} is a folder, so --output and --mask must be folders too")
    results = output.resolve()
    within = results == source.resolve() or source.resolve() in results.parents
    sources = [
        path
        for path in filter(looks_like_picture, files_under(source))
        if not (within and results in path.resolve().parents and is_our_output(path))
    ]
    if mask and source.resolve() in mask.resolve().parents:
        sources = [path for path in sources if mask.resolve() not in path.resolve().parents]
    if not sources:
        raise InputError(f"{source} holds no {NAMES} pictures")
    return sources


def _beside(source: Path, suffix: str) -> Path:
    if source.is_dir():
        return source.resolve().parent / f"{source.resolve().name}-cutouts"
    return source.with_name(f"{source.stem}-cutout{suffix}")


def plan(
    source: Path, output: Path | None, mask: Path | None, suffix: str, kept: list[Path]
) -> list[Job]:
    """`suffix` is for results that the user did not name, and `kept` are other inputs."""
    for path in filter(None, (source, mask)):
        if not path.exists():
            raise InputError(f"{path} does not exist")
    named, output = output is not None, output or _beside(source, suffix)
    sources = _pictures(source, output, mask) if source.is_dir() else [source]
    relative = [path.relative_to(source if source.is_dir() else source.parent) for path in sources]
    outputs = [output / name for name in _names(relative, suffix)]
    if not (source.is_dir() or output.is_dir()) and output.suffix:
        outputs = [output]
    allowed = [*CODECS] if looks_like_video(source) and source.is_file() else [*saving.FORMATS]
    allowed += CODECS if source.is_file() and source.suffix.lower() == ".gif" else ()
    if outputs[0].suffix.lower() not in allowed:
        raise InputError(
            f"the result for {source.name} must end in {', '.join(allowed)}, "
            f"not {outputs[0].suffix}"
        )
    masks = [_mask_for(name, mask) if mask and mask.is_dir() else mask for name in relative]
    is_named_png = named and outputs == [output] and output.suffix.lower() == ".png"
    _refuse_overwriting(outputs, [*sources, *filter(None, masks), *kept], any_file=is_named_png)
    return list(map(Job, sources, outputs, masks))


def _refuse_overwriting(outputs: list[Path], inputs: list[Path], *, any_file: bool) -> None:
    """A file that we did not make may be a user's only copy of a photo or a video."""
    identities = {(info.st_dev, info.st_ino) for info in (p.stat() for p in inputs if p.exists())}
    for path in filter(Path.exists, outputs):
        if (path.stat().st_dev, path.stat().st_ino) in identities:
            raise InputError(
                f"{path} is an input and would be overwritten; choose another --output"
            )
        if not (any_file or (path.is_file() and is_our_output(path))):
            raise InputError(
                f"{path} is not an earlier result and would be overwritten; choose another --output"
            )
