"""Converters from other frameworks' weights to ONNX."""
