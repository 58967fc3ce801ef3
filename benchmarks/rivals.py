"""Two networks to set beside `best`: DINOv2's features under a ridge, and a fine-tuned ResNet-18."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from sklearn.linear_model import RidgeClassifierCV
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler

from benchmarks.common import Folders, Row, duration, timed
from evoweight.data.media.images import load_image
from evoweight.data.reading import read_data
from evoweight.data.settings import DataSettings

SCIENTIFIC = {
    "blood_cells.csv": (96, 30),
    "crc_nuclei.csv": (64, 20),
    "plankton.csv": (64, 20),
    "glas.csv": (192, 40),
    "magnetic_tile.csv": (128, 30),
    "rbc_fields.csv": (64, 20),
    "medmnist/retinamnist.npz": (64, 20),
}
"""With the side and the epochs of the fine-tuning."""
_TUNING = SCIENTIFIC | {"uc_merced.csv": (128, 10)}
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)[..., None, None]
_BATCH, _SHIFT, DINO_SIDE = 32, 0.05, 224


def squares(samples: Sequence[Any], side: int) -> Any:
    import torch

    pictures = (
        Image.fromarray((255 * load_image(each.source.given)).round().astype(np.uint8)) for each in samples
    )
    pixels = np.array(
        [each.convert("RGB").resize((side, side), Image.Resampling.BICUBIC) for each in pictures]
    )
    return torch.from_numpy((pixels.transpose(0, 3, 1, 2) / np.float32(255) - _MEAN) / _DEVIATION)


def dinov2_features(samples: Sequence[Any], saved: Path) -> np.ndarray:
    """The class token beside the mean of the patches' tokens. They are made once."""
    if not saved.exists():
        import torch
        from transformers import AutoModel

        torch.set_num_threads(1)
        network = AutoModel.from_pretrained("facebook/dinov2-small").eval()
        batches = (squares(samples[at : at + 8], DINO_SIDE) for at in range(0, len(samples), 8))
        with torch.inference_mode():
            tokens = (network(batch).last_hidden_state for batch in batches)
            np.save(saved, torch.vstack([torch.hstack([t[:, 0], t[:, 1:].mean(1)]) for t in tokens]).numpy())
    return np.load(saved)


def dinov2(train: Sequence[Any], test: Sequence[Any], stem: Path, *_: int) -> np.ndarray:
    ridge, scaler = RidgeClassifierCV(np.logspace(0, 5, 11), class_weight="balanced"), StandardScaler()
    known = scaler.fit_transform(dinov2_features(train, Path(f"{stem} train.npy")))
    ridge.fit(known, [each.label for each in train])
    return ridge.predict(scaler.transform(dinov2_features(test, Path(f"{stem} test.npy"))))


def fine_tuned(train: Sequence[Any], test: Sequence[Any], _: Path, side: int, epochs: int) -> np.ndarray:
    """Batches are balanced, shifted and turned. The answer is the mean over the eight flips and turns."""
    import timm
    import torch

    def turned(images: Any, way: int) -> Any:
        return torch.rot90(images.flip(-1) if way > 3 else images, int(way), (-2, -1))

    torch.manual_seed(0)
    rng, reach = np.random.default_rng(0), round(_SHIFT * side)
    names, classes = np.unique([each.label for each in train], return_inverse=True)
    padded = torch.nn.functional.pad(squares(train, side), (reach,) * 4, "reflect")
    network = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=len(names))
    network, steps = network.to(memory_format=torch.channels_last), epochs * -(-len(train) // _BATCH)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.002, total_steps=steps)
    for rows in rng.choice(len(train), (steps, _BATCH), p=1 / np.bincount(classes)[classes] / len(names)):
        draws = zip(
            rows, *rng.integers(2 * reach + 1, size=(2, _BATCH)), rng.integers(8, size=_BATCH), strict=True
        )
        batch = torch.stack(
            [turned(padded[row, :, y : y + side, x : x + side], way) for row, y, x, way in draws]
        )
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(
            network(batch), torch.from_numpy(classes[rows]), label_smoothing=0.1
        ).backward()
        optimiser.step()
        schedule.step()
    with torch.inference_mode():
        batches, network = squares(test, side).split(_BATCH), network.eval()
        chances = [sum(network(turned(batch, way)).softmax(1) for way in range(8)) for batch in batches]
    return names[torch.vstack(chances).argmax(1).numpy()]


def measured(rival: Callable[..., np.ndarray], folders: Folders, file: str) -> tuple[float, float]:
    """Its macro-F1 and its time. They are kept, so that a second run resumes."""
    import torch

    torch.set_num_threads(1)
    path = folders.data / file
    if not (saved := folders.out / f"{rival.__name__} {path.stem}.json").exists():
        samples = read_data(path, DataSettings(path=str(path)))[0].samples
        train, test = ([each for each in samples if each.side == side] for side in ("train", "test"))
        seconds, answers = timed(rival, train, test, saved.with_suffix(""), *_TUNING.get(file, ()))
        saved.write_text(
            json.dumps([f1_score([each.label for each in test], answers, average="macro"), seconds])
        )
    return tuple(json.loads(saved.read_text()))


def scores(rival: Callable[..., np.ndarray], files: Sequence[str], folders: Folders) -> Iterator[Row]:
    for file in files:
        f1, seconds = measured(rival, folders, file)
        yield Row(f"{Path(file).stem}: macro-F1", "", f"{100 * f1:.1f}", duration(seconds))
