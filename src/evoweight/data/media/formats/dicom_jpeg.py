"""A plugin for pydicom, with the names that it asks for. It adds the kinds of JPEG that Pillow lacks."""

from typing import Any

import imagecodecs
from pydicom import uid

_DECODERS = {
    uid.JPEGExtended12Bit: "jpeg8_decode",
    uid.JPEGLossless: "jpeg8_decode",
    uid.JPEGLosslessSV1: "jpeg8_decode",
    uid.JPEGLSLossless: "jpegls_decode",
    uid.JPEGLSNearLossless: "jpegls_decode",
}
DECODER_DEPENDENCIES = dict.fromkeys(_DECODERS, ("imagecodecs",))


def is_available(syntax: str) -> bool:
    return syntax in _DECODERS


def decode_frame(content: bytes, runner: Any) -> bytes:
    name = _DECODERS[runner.transfer_syntax]
    # pydicom converts the colours itself.
    as_stored = {"colorspace": "RGB", "outcolorspace": "RGB"} if name == "jpeg8_decode" else {}
    values = getattr(imagecodecs, name)(content, **as_stored if runner.samples_per_pixel == 3 else {})
    runner.set_option("planar_configuration", 0)
    return values.astype(f"<u{runner.bits_allocated // 8}").tobytes()
