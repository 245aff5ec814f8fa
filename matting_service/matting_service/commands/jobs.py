"""Which file each picture or video becomes, such that no result replaces another or an original."""

import mimetypes
import os
import time
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from matting_service.pictures.photos import NAMES, looks_like_picture
from matting_service.video.encoding import CODECS
from tracking_util.errors import InputError
from tracking_util.media.pictures import FORMATS, is_our_picture
from tracking_util.media.streams import is_stream
from tracking_util.media.video import is_our_video
from tracking_util.results import check_outputs

OTHER_VIDEOS = (".mkv", ".m4v", ".mts", ".m2ts", ".flv", ".wmv")  # not in every system's list


class Job(NamedTuple):
    source: str
    output: Path
    mask: Path | None

    @property
    def is_video(self) -> bool:
        return self.output.suffix.lower() in CODECS

    @property
    def name(self) -> str:
        """For messages. A URL may hold a password."""
        return "the stream" if is_stream(self.source) else self.source


def is_video(source: str) -> bool:
    return is_stream(source) or (Path(source).is_file() and looks_like_video(Path(source)))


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
        if not (within and results in path.resolve().parents and is_our_picture(path))
    ]
    if mask and source.resolve() in mask.resolve().parents:
        sources = [path for path in sources if mask.resolve() not in path.resolve().parents]
    if not sources:
        raise InputError(f"{source} holds no {NAMES} pictures")
    return sources


def folder_of(args: Namespace) -> Path:
    """Where the results for a folder go."""
    source = Path(args.source).resolve()
    return args.output or source.parent / f"{source.name}-cutouts"


def _single_output(args: Namespace, suffix: str) -> Path:
    """A live source cannot be cut out again, so each result for one has a name of its own."""
    is_live, output = is_stream(args.source), args.output
    source = Path(time.strftime("stream-%Y-%m-%d_%H-%M-%S") if is_live else args.source)
    if output is None:
        return source.with_name(f"{source.stem}-cutout{suffix}")
    return output if output.suffix and not output.is_dir() else output / f"{source.stem}{suffix}"


def plan(args: Namespace, suffix: str, kept: list[Path]) -> list[Job]:
    """`suffix` is for results that the user did not name, and `kept` are other inputs."""
    source, mask = Path(args.source), args.mask
    files = [] if is_stream(args.source) else [source]
    for path in filter(None, (*files, mask)):
        if not path.exists():
            raise InputError(f"{path} does not exist")
    if files and source.is_dir():
        files = _pictures(source, folder_of(args), mask)
        relative, sources = [path.relative_to(source) for path in files], list(map(str, files))
        outputs = [folder_of(args) / name for name in _names(relative, suffix)]
    else:
        relative = [Path(source.name)]
        sources = [args.source]
        outputs = [_single_output(args, suffix)]
    masks = [_mask_for(name, mask) if mask and mask.is_dir() else mask for name in relative]
    jobs = list(map(Job, sources, outputs, masks))
    may_move = is_video(args.source) or (source.is_file() and source.suffix.lower() == ".gif")
    allowed = [*CODECS] if may_move and args.format != "sheet" else []
    allowed += FORMATS if args.format == "sheet" or not is_video(args.source) else ()
    if outputs[0].suffix.lower() not in allowed:
        raise InputError(
            f"the result for {Path(jobs[0].name).name} must end in {', '.join(allowed)}, "
            f"not {outputs[0].suffix}"
        )
    is_ours = is_our_video if jobs[0].is_video else is_our_picture
    inputs = [*files, *filter(None, masks), *kept]
    check_outputs(outputs, is_ours, overwrite=args.overwrite, inputs=inputs)
    return jobs
