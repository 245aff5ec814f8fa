matting:
  ros__parameters: {model: modnet.onnx, detector: yolo.onnx, threads: 4}
/**:
  ros__parameters: {compressed: true, detector: ""}
