"""The simulated camera as a network camera. Importing this needs OpenCV."""

from firmware_sim.camera_stream import CameraStream

__all__ = ["CameraStream"]
