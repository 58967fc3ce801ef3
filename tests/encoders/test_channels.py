"""Channels that are made together give what each gives alone."""

import numpy as np
from PIL import Image
from skimage import data

from evoweight.data.media.images import inspect
from evoweight.data.media.kinds import ImageSettings
from evoweight.descriptors import dense_sift, pixels
from evoweight.encoders.auto_channels import image_channels
from evoweight.encoders.channel import features_of


def test_an_image_is_decoded_and_described_once_for_all_channels(tmp_path, monkeypatch):
    Image.fromarray(data.astronaut()[:90, 200:300]).save(file := tmp_path / "a.png")
    samples = [file, (file, np.indices((90, 100)).sum(axis=0) > 40)]
    channels = image_channels({"a": inspect(file, ImageSettings())}, ImageSettings(), 1)
    learned = {
        name: (own, own.encoder.layout and own.encoder.learn([own.descriptor.extract(file)], 1))
        for name, own in channels.items()
    }
    alone = {name: own.descriptor.extract(samples[1]) for name, own in channels.items()}
    calls = []
    for module, name in ((pixels, "cut_out"), (dense_sift, "dense_sift")):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, f=function: calls.append(f.__name__) or f(*given))
    together = features_of(samples, learned, 1)
    # Once for the usual size, and for each turned copy of `sift-wide`.
    assert calls == ["cut_out", *["dense_sift"] * 4] * 2
    for name, (channel, vocabulary) in learned.items():
        np.testing.assert_array_equal(
            together[name].values[1], channel.encoder.coder(vocabulary)(alone[name])
        )
