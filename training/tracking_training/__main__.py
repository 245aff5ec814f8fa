"""Fine-tune one of our networks on your own data, or train it afresh, and write it as ONNX."""

import argparse
import hashlib
import sys
from pathlib import Path
from typing import Any

import cv2
import torch

from tracking_models.catalogue import WEIGHTS
from tracking_models.converters.graph import is_our_network
from tracking_training.export import restore
from tracking_training.fine_tuning import BeforeAndAfter, schedule_for
from tracking_training.loop import fit
from tracking_training.recipes import RECIPES, Recipe
from tracking_util.commands import at_least, exit_status
from tracking_util.errors import InputError
from tracking_util.results import add_overwrite_option, check_outputs

AFRESH = ("imagenet", "scratch")


def _arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run train", description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders of labelled videos and stills")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE.onnx")
    add_overwrite_option(parser)
    parser.add_argument("--network", choices=list(RECIPES), default="compact")
    parser.add_argument("--start", default="shipped", metavar="shipped|imagenet|scratch|FILE.onnx")
    parser.add_argument("--steps", type=at_least(1), help="default: by the amount of data")
    parser.add_argument(
        "--holdout", type=float, default=0.2, metavar="SHARE", help="to score on; 0 for no scores"
    )
    parser.add_argument("--keep-all", action="store_true", help="even if a score gets worse")
    parser.add_argument("--backgrounds", type=Path, help="a folder of pictures with nobody in them")
    parser.add_argument("--cutouts", type=Path, action="append", default=[], help="masked people")
    parser.add_argument("--share", type=float, default=1.0, help="of a tracker's objects to use")
    parser.add_argument("--seed", type=at_least(0), default=0)
    parser.add_argument("--threads", type=at_least(1), default=1)
    return parser.parse_args(words)


def _check(args: argparse.Namespace) -> None:
    if args.output.suffix != ".onnx" or args.output.is_dir():
        raise InputError(f"--output must name a file that ends in .onnx, not {args.output}")
    check_outputs(
        [args.output], is_our_network, overwrite=args.overwrite, inputs=[Path(args.start)]
    )
    if not 0 < args.share <= 1:
        raise InputError(f"--share must be above 0 and at most 1, not {args.share:g}")
    if not 0 <= args.holdout <= 0.5:
        raise InputError(f"--holdout must be from 0 to 0.5, not {args.holdout:g}")


def _starting_network(recipe: Recipe, start: str) -> Any:
    network = recipe.network()
    if start not in AFRESH:
        restore(network, WEIGHTS / f"{recipe.weights}.onnx" if start == "shipped" else Path(start))
    elif start == "imagenet" and hasattr(network, "backbone"):
        network.backbone.load_imagenet()
    return network


def _checkpoint(args: argparse.Namespace) -> Path:
    """Named after the options, so that only the same command resumes it."""
    chosen = {name: value for name, value in vars(args).items() if name != "overwrite"}
    options = hashlib.sha256(repr({**chosen, "threads": 0}).encode()).hexdigest()[:8]
    args.output.parent.mkdir(parents=True, exist_ok=True)
    return args.output.with_suffix(f".{options}.checkpoint")


def train(words: list[str]) -> None:
    args = _arguments(words)
    _check(args)
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)  # tiny gradients would slow a CPU by a quarter
    cv2.setNumThreads(1)
    torch.manual_seed(args.seed)
    recipe, is_tuning = RECIPES[args.network], args.start not in AFRESH
    network, task = _starting_network(recipe, args.start), recipe.task(args)
    steps, share = schedule_for(task.size) if is_tuning else (recipe.steps, 1.0)
    if args.holdout and not any("held-out" in score.name for score in task.scores):
        print("warning: there is too little data to hold any out", file=sys.stderr)
    comparison = BeforeAndAfter(network, task.scores if args.holdout else [])
    fit(
        network,
        network.loss,
        task.batches,
        steps=args.steps or steps,
        rate=share * recipe.rate,
        backbone_share=recipe.backbone_share,
        seed=args.seed,
        checkpoint=_checkpoint(args),
        keep_statistics=is_tuning,
    )
    comparison.conclude(may_undo=is_tuning and not args.keep_all)
    network.export(args.output)
    _checkpoint(args).unlink()
    print(f"wrote {args.output}; ONNX Runtime's outputs match PyTorch's")


if __name__ == "__main__":
    sys.exit(exit_status(lambda: train(sys.argv[1:])))
