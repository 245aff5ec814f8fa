"""`./run matte`: pictures, folders of them, videos and streams."""

import sys
from pathlib import Path

from tqdm import tqdm

from matting_service.commands import arguments
from matting_service.commands.jobs import files_under, folder_of, looks_like_video
from matting_service.cutter import Cutter
from tracking_util.commands import exit_status
from tracking_util.memory import reuse_freed_memory


def matte_files(words: list[str]) -> int:
    args = arguments.parse(words)
    reuse_freed_memory()
    cutter, source = Cutter(args), Path(args.source)
    jobs = cutter.plan()
    for video in filter(looks_like_video, files_under(source) if source.is_dir() else []):
        print(f"{video}: left out, because a video must be given by itself", file=sys.stderr)
    failed = 0
    for job, notes, error in cutter.write(jobs):
        for line in [f"error: {error}"] if error else [f"{job.name}: {note}" for note in notes]:
            tqdm.write(line, sys.stderr)
        failed += bool(error)
    if len(jobs) > 1:
        print(f"wrote {len(jobs) - failed} of {len(jobs)} pictures to {folder_of(args)}")
    elif not failed:
        print(f"wrote {jobs[0].output}")
    return int(failed > 0)


def main() -> None:
    sys.exit(exit_status(lambda: matte_files(sys.argv[1:])))
