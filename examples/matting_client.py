"""Have the matting service cut the people out of a photo.

./run matting &
./run exec python examples/matting_client.py photo.jpg cutout.png
"""

import argparse
import sys
import time
from pathlib import Path

import cv2
import rclpy
from std_msgs.msg import Header

from tracking_interfaces.srv import Matte
from tracking_util.ros.images import to_message

PATIENCE = 30.0  # s for the service to start


def cut_out(request: Matte.Request, service: str) -> Matte.Response:
    node, deadline = rclpy.create_node("matting_client"), time.monotonic() + PATIENCE
    client = node.create_client(Matte, service)
    if not client.wait_for_service(PATIENCE):
        sys.exit(f"error: nobody offers {service}; start it with ./run matting")
    while True:
        answer = client.call_async(request)
        # The first answer may wait for a download, so only the service's end stops the wait.
        while not answer.done() and client.service_is_ready():
            rclpy.spin_until_future_complete(node, answer, timeout_sec=1)
        if (response := answer.result()) is None:
            sys.exit(f"error: {service} went away before it answered")
        if response.error_code != response.INACTIVE or time.monotonic() > deadline:
            return response
        time.sleep(0.2)  # the node is still starting


def main() -> None:
    parser = argparse.ArgumentParser(description="Cut the people out of a photo, by the service.")
    parser.add_argument("photo", type=Path)
    parser.add_argument("cutout", type=Path, help="a new PNG file")
    parser.add_argument("--service", default="matte", help="such as /robot1/matte")
    args = parser.parse_args()
    if args.cutout.exists():
        sys.exit(f"error: {args.cutout} exists; choose another name")
    if (bgr := cv2.imread(str(args.photo))) is None:
        sys.exit(f"error: cannot read {args.photo} as a picture")
    rclpy.init()
    request = Matte.Request(image=to_message(bgr, "bgr8", Header()), return_cutout=True)
    response = cut_out(request, args.service)
    if response.error_code != response.OK:
        sys.exit(f"error: {response.message}")
    args.cutout.write_bytes(response.cutout_png)
    print(f"{response.message}; wrote {args.cutout}")


if __name__ == "__main__":
    main()
