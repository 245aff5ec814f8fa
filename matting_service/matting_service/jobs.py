"""Which file each picture becomes, such that no result replaces another or any original."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from matting_service.rendering import is_our_output
from tracking_models.pictures import is_picture
from tracking_util.errors import InputError


class Job(NamedTuple):
    source: Path
    output: Path
    mask: Path | None


def _pictures_under(folder: Path) -> list[Path]:
    def shown(path: Path) -> bool:
        return not any(part.startswith(".") for part in path.relative_to(folder).parts)

    return [path for path in sorted(folder.rglob("*")) if is_picture(path) and shown(path)]


def _names(sources: list[Path]) -> list[Path]:
    """a.jpg becomes a.png; if that is taken twice, they become a.jpg.png and a.png.png."""
    names = {source: source.with_suffix(".png") for source in sources}
    while True:
        uses = Counter(names.values())
        longer = {s: s.with_name(f"{s.name}.png") for s, name in names.items() if uses[name] > 1}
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


def plan(source: Path, output: Path, mask: Path | None) -> list[Job]:
    for path in filter(None, (source, mask)):
        if not path.exists():
            raise InputError(f"{path} does not exist")
    if source.is_dir():
        if output.is_file() or (mask and not mask.is_dir()):
            raise InputError(f"{source} is a folder, so --output and --mask must be folders too")
        found = _pictures_under(source)
        results = output.resolve()
        within = results == source.resolve() or source.resolve() in results.parents
        root = source
        sources = [
            p for p in found if not (within and results in p.resolve().parents and is_our_output(p))
        ]
        if mask and source.resolve() in mask.resolve().parents:
            sources = [path for path in sources if mask.resolve() not in path.resolve().parents]
        if not sources:
            raise InputError(f"{source} holds no JPEG, PNG, WebP, BMP or TIFF pictures")
    else:
        root, sources = source.parent, [source]
    relative = [path.relative_to(root) for path in sources]
    outputs = [output / name for name in _names(relative)]
    if not (source.is_dir() or output.is_dir()) and output.suffix:
        if output.suffix.lower() != ".png":
            raise InputError(f"--output must be a folder or end in .png, not {output.name}")
        outputs = [output]
    masks = [_mask_for(name, mask) if mask and mask.is_dir() else mask for name in relative]
    _refuse_overwriting(outputs, [*sources, *filter(None, masks)], named=outputs == [output])
    return list(map(Job, sources, outputs, masks))


def _refuse_overwriting(outputs: list[Path], inputs: list[Path], *, named: bool) -> None:
    """A file that we did not make is replaced only if the user `named` it."""
    identities = {(info.st_dev, info.st_ino) for info in (p.stat() for p in inputs if p.exists())}
    for path in filter(Path.exists, outputs):
        if (path.stat().st_dev, path.stat().st_ino) in identities:
            raise InputError(
                f"{path} is an input and would be overwritten; choose another --output"
            )
        if not named and not is_our_output(path):
            raise InputError(
                f"{path} is not an earlier result and would be overwritten; choose another --output"
            )
