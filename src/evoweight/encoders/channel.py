"""A descriptor with its encoder: the way from samples to one channel of features."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from evoweight.data.media.excerpt import name_of
from evoweight.data.media.kinds import MEDIA, ImageSettings, Learned
from evoweight.descriptors.descriptor import Described, Descriptor, Shared
from evoweight.encoders.encoder import Encoder
from evoweight.encoders.features import Features
from evoweight.support.errors import InputError, listed, suggest
from evoweight.support.settings import Settings
from evoweight.support.threads import thread_map

_LEAST_COARSE_SIZE = 48


class Channel(Settings):
    descriptor: Descriptor
    encoder: Encoder

    @classmethod
    def of(cls, keys: Mapping[str, Any], where: str = "features") -> "Channel":
        """From an entry under `features` in the config, which has the descriptor's and encoder's keys."""
        describing = Descriptor.named(str(keys["kind"]), where)
        descriptor = describing.parse({k: v for k, v in keys.items() if k in describing.model_fields}, where)
        usual = descriptor.encoding.get("encoder", "counts")
        kind = str(keys.get("encoder", usual))
        encoding = Encoder.named(kind, where)
        known = [*describing.model_fields, *encoding.model_fields, "encoder"]
        unknown = [f"unknown key '{key}'. {suggest(str(key), known)}" for key in keys if key not in known]
        if unknown:
            raise InputError(f"{where}: {' '.join(unknown)}")
        if (kind == "whole") != (usual == "whole") and not descriptor.baseline:
            raise InputError(f"{where}.encoder: '{kind}' does not take what '{descriptor.kind}' gives")
        given = {**descriptor.encoding, **keys, "kind": kind}
        encoder = encoding.parse({k: v for k, v in given.items() if k in encoding.model_fields}, where)
        if MEDIA[descriptor.takes].is_sequence and hasattr(encoder, "grids"):
            # A lone number cuts time alone. Only parsing has made an int of 2.0, "2" and NumPy's 2.
            grids = [(1, grid) if isinstance(grid, int) else grid for grid in encoder.grids]
            encoder = encoding.parse(dict(encoder, grids=grids), where)
        return cls(descriptor=descriptor, encoder=encoder)

    @property
    def flat(self) -> dict[str, Any]:
        """The keys that `of` takes."""
        own = self.encoder.model_dump(mode="json")
        return {"encoder": own.pop("kind"), **self.descriptor.model_dump(mode="json"), **own}

    def with_images(self, images: ImageSettings) -> "Channel":
        return Channel(descriptor=self.descriptor.model_copy(update={"images": images}), encoder=self.encoder)

    def for_new_samples(self, rescale: float | None = None) -> "Channel":
        """It refuses images of another depth, unless `rescale` converts their values."""
        images = getattr(self.descriptor, "images", None)
        if images and images.learned:
            learned = Learned.parse(dict(images.learned, refuses_others=True, rescale=rescale))
            return self.with_images(images.model_copy(update={"learned": learned}))
        if rescale is not None:
            raise InputError("rescale: a model of evoweight 0.2.0 or earlier cannot take it; train it again")
        return self

    def resized(self, factor: float) -> "Channel":
        """For images whose sides are so many times as long as in training, at the same magnification."""
        images = getattr(self.descriptor, "images", None)
        if not (images and images.size):
            return self
        return self.with_images(images.model_copy(update={"size": max(1, round(images.size * factor))}))

    @property
    def sampler(self) -> Descriptor:
        """The descriptor that a vocabulary's sample is drawn with. A coarser grid serves as well."""
        step, layout = getattr(self.descriptor, "step", 1), self.encoder.layout
        size = getattr(self.descriptor, "images", None) and dict(self.descriptor)["images"].size
        is_coarser = (step > 1 or (size or 0) >= _LEAST_COARSE_SIZE) and layout and layout.components
        return self.descriptor.model_copy(update={"step": 3 * step}) if is_coarser else self.descriptor

    @property
    def described(self) -> str:
        keys = {
            key: listed(value) if value and isinstance(value, tuple) else value
            for key, value in self.descriptor
        }
        is_scaled = getattr(self.descriptor, "sees_brightness", False)
        return self.descriptor.sentence.format_map(keys) + ", scaled by each patch's brightness" * is_scaled

    @property
    def is_turned(self) -> bool:
        return not getattr(self.descriptor, "upright", True)

    @property
    def sentence(self) -> str:
        turned = ", whichever way it is flipped or turned by quarters" if self.is_turned else ""
        return self.described + turned + self.encoder.sentence


class Coder:
    """Gives a sample's rows in some channels, each under some vocabularies. What they share is done once."""

    def __init__(self, channels: Mapping[str, tuple[Channel, Sequence[Any]]]) -> None:
        self._coders = {
            name: (channel.descriptor, list(map(channel.encoder.coder, vocabularies)))
            for name, (channel, vocabularies) in channels.items()
        }

    def __call__(self, sample: Any) -> dict[str, list[Any]]:
        """The sample may be described already."""
        shared, rows = Shared(), {}
        for name, (descriptor, coders) in self._coders.items():
            found = sample if isinstance(sample, Described) else shared.described(descriptor, sample)
            try:
                rows[name] = [code(found) for code in coders]
            except InputError as error:
                raise InputError(f"{name_of(sample)}: {error}") from None
        return rows


def prose_of(channels: Sequence[Channel]) -> str:
    """Several channels for the methods paragraph, after "was described by". Each descriptor is told once."""
    words = [channel for channel in channels if channel.encoder.layout]
    firsts = {channel.descriptor.kind: channel for channel in reversed(channels)}.values()
    local, whole = ([c.described for c in reversed(firsts) if (c in words) == side] for side in (True, False))
    text = f"{len(channels)} sets of features, called channels"
    if words:
        encoders: list[Any] = [channel.encoder for channel in words]
        sizes = sorted({encoder.words for encoder in encoders})
        made = " or ".join(dict.fromkeys(encoder.wording[0] for encoder in encoders))
        text += f". Its local descriptors were {', and '.join(local)}. They were {made} "
        text += f"{sizes[0]} to {sizes[-1]} words" if len(sizes) > 1 else f"{sizes[0]} words"
        if any(encoder.layout.cells > 1 for encoder in encoders):
            text += ", and pooled in the cells of a grid [@lazebnik2006] or over the whole sample"
        if any(channel.is_turned for channel in words):
            text += ". Some channels were made blind to flips and quarter turns"
    return f"{text}. Whole samples were also described by {listed(whole)}" if whole else text


def features_of(
    samples: Iterable[Any], channels: Mapping[str, tuple[Channel, Any]], threads: int
) -> dict[str, Features]:
    """The samples' rows in each channel.

    One pass makes them, and holds few samples' descriptors at a time.
    """
    coder = Coder({name: (channel, [vocabulary]) for name, (channel, vocabulary) in channels.items()})
    rows = list(thread_map(coder, samples, threads))
    return {
        name: Features(channel.encoder.stacked([own.pop(name)[0] for own in rows]), channel.encoder.layout)
        for name, (channel, _) in channels.items()
    }
