"""Reading the weights in a .caffemodel, without Caffe."""

from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from tracking_util.arrays import Array
from tracking_util.errors import InputError

# The few fields of caffe.proto that matter here. Packed floats are read as bytes, which is faster.
FIELDS = {
    "Blob": [("data", 5, "bytes")],
    "Layer": [("name", 1, "bytes"), ("blobs", 7, "Blob")],
    "Net": [("layer", 100, "Layer")],
}


def net_message() -> Any:
    """An empty NetParameter."""
    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="caffe.proto")
    for name, fields in FIELDS.items():
        message = file.message_type.add(name=name)
        for own, number, kind in fields:
            typed = {"type": field.TYPE_BYTES} if kind == "bytes" else {"type_name": f".{kind}"}
            message.field.add(name=own, number=number, label=field.LABEL_REPEATED, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Net"))()


def read_weights(path: Path) -> dict[str, list[Array]]:
    """Each layer's blobs, flat, by the layer's name."""
    net = net_message()
    try:
        net.ParseFromString(path.read_bytes())
        return {
            b"".join(layer.name).decode(): [
                np.frombuffer(b"".join(b.data), "<f4") for b in layer.blobs
            ]
            for layer in net.layer
            if layer.blobs
        }
    except (DecodeError, ValueError):
        raise InputError(
            f"{path} is not a whole .caffemodel; join and unpack the parts of OpenCV's zip first"
        ) from None
