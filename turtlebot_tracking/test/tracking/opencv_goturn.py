"""Run by test_caffe under OpenCV 4, in a folder that holds a model and two frames."""

import json
import sys

import cv2
import numpy as np

if sys.argv[1] == "reader":
    net = cv2.dnn.readNetFromCaffe("goturn.prototxt", "goturn.caffemodel")
    for name, blob in zip(("data1", "data2"), np.load("blobs.npy"), strict=True):
        net.setInput(blob, name)
    print(json.dumps(net.forward().ravel().tolist()))
else:
    tracker = cv2.TrackerGOTURN_create()
    tracker.init(cv2.imread("0.png"), json.loads(sys.argv[2]))
    print(json.dumps(tracker.update(cv2.imread("1.png"))[1]))
