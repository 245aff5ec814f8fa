"""One of OpenCV's trackers, writing the CSV that `track` does. Run it with OpenCV 4."""

import sys
import time
from typing import Any

import cv2


def _create(name: str, folder: str) -> Any:
    if name != "NanoTrack":
        return getattr(cv2, f"Tracker{name}_create")()
    files = cv2.TrackerNano_Params()
    files.backbone, files.neckhead = (
        f"{folder}/nanotrack_{n}_sim.onnx" for n in ("backbone", "head")
    )
    return cv2.TrackerNano_create(files)


def main(name: str, folder: str, video: str, box: str, start: str, end: str) -> None:
    cv2.setNumThreads(1)
    tracker, capture = _create(name, folder), cv2.VideoCapture(video)
    print("frame,x,y,w,h,ms")
    for frame in range(int(end) + 1):
        image, began = capture.read()[1], time.perf_counter()
        if frame == int(start):
            tracker.init(image, [round(float(value)) for value in box.split(",")])
        elif frame > int(start):
            held, found = tracker.update(image)
            print(
                frame, *(found if held else [""] * 4), 1000 * (time.perf_counter() - began), sep=","
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
