"""ONNX models, where they come from, and how ours are trained."""
