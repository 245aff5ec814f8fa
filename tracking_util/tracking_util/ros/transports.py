"""What the camera's topics are called. Imports no ROS."""

TRANSPORTS = {"color": "compressed", "depth": "compressedDepth"}


def image_topic_name(kind: str, *, compressed: bool) -> str:
    return f"camera/{kind}/image_raw" + f"/{TRANSPORTS[kind]}" * compressed
