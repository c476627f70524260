"""The networks, and PyTorch checkpoint -> ONNX pack. Needs the `train` extra."""
