"""Fine-tune one of our networks on your own data, or train it afresh, and write it as ONNX."""

import argparse
import hashlib
import sys
from pathlib import Path

import cv2
import torch

from tracking_models.catalogue import WEIGHTS
from tracking_training.export import restore
from tracking_training.loop import fit
from tracking_training.recipes import RECIPES
from tracking_util.commands import at_least, exit_status
from tracking_util.errors import InputError

FINE_TUNING_STEPS = 500
FINE_TUNING_RATE = 0.3  # of the recipe's


def _arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("./run train", description=__doc__)
    parser.add_argument("data", type=Path, nargs="+", help="folders of labelled videos and stills")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE.onnx")
    parser.add_argument("--network", choices=list(RECIPES), default="compact")
    parser.add_argument("--start", default="shipped", metavar="shipped|imagenet|FILE.onnx")
    parser.add_argument("--steps", type=at_least(1), help=f"{FINE_TUNING_STEPS} when fine-tuning")
    parser.add_argument("--backgrounds", type=Path, help="a folder of pictures with nobody in them")
    parser.add_argument("--cutouts", type=Path, action="append", default=[], help="masked people")
    parser.add_argument("--share", type=float, default=1.0, help="of a tracker's objects to use")
    parser.add_argument("--seed", type=at_least(0), default=0)
    parser.add_argument("--threads", type=at_least(1), default=1)
    return parser.parse_args(words)


def train(words: list[str]) -> None:
    args = _arguments(words)
    if args.output.suffix != ".onnx" or args.output.is_dir():
        raise InputError(f"--output must name a file that ends in .onnx, not {args.output}")
    if args.output.exists():
        raise InputError(f"{args.output} exists; remove it or choose another name")
    if not 0 < args.share <= 1:
        raise InputError(f"--share must be above 0 and at most 1, not {args.share:g}")
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)  # tiny gradients would slow a CPU by a quarter
    cv2.setNumThreads(1)
    torch.manual_seed(args.seed)
    recipe = RECIPES[args.network]
    network, steps, rate = recipe.network(), recipe.steps, recipe.rate
    if args.start == "imagenet":
        network.backbone.load_imagenet()
    else:
        restore(
            network,
            WEIGHTS / f"{recipe.weights}.onnx" if args.start == "shipped" else Path(args.start),
        )
        steps, rate = FINE_TUNING_STEPS, FINE_TUNING_RATE * rate
    batches = recipe.batches(args)
    # Named after the options, so that only the same command resumes it.
    options = hashlib.sha256(repr({**vars(args), "threads": 0}).encode()).hexdigest()[:8]
    checkpoint = args.output.with_suffix(f".{options}.checkpoint")
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    fit(
        network,
        network.loss,
        batches,
        steps=args.steps or steps,
        rate=rate,
        backbone_share=recipe.backbone_share,
        seed=args.seed,
        checkpoint=checkpoint,
    )
    network.export(args.output)
    checkpoint.unlink()
    print(f"wrote {args.output}; ONNX Runtime's outputs match PyTorch's")


if __name__ == "__main__":
    sys.exit(exit_status(lambda: train(sys.argv[1:])))
