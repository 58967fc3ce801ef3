"""Deep features, against each network's own library; and through the workflow."""

import re
import socket
import sys

import numpy as np
import pytest
from commands import evoweight, run, snakemake, table
from skimage import data
from studies import TINY, write_study

from evoweight import load_model
from evoweight.descriptors.deep import Deep
from evoweight.evaluation.scores import read_scores
from evoweight.support.errors import InputError

pytestmark = pytest.mark.deep

IMAGE = data.astronaut()[100:324, 100:324]


def unit(values):
    return np.asarray(values) / np.linalg.norm(values, axis=-1, keepdims=True)


def test_tokens_equal_those_of_the_networks_own_preprocessing():
    import transformers

    name = "facebook/dinov2-small"
    given = transformers.AutoImageProcessor.from_pretrained(name)(IMAGE, do_resize=False, return_tensors="pt")
    output = transformers.AutoModel.from_pretrained(name).requires_grad_(False)(**given)
    found = Deep().extract(IMAGE)
    np.testing.assert_allclose(found.vectors, unit(output.last_hidden_state[0, 1:].numpy()), atol=1e-3)
    np.testing.assert_allclose(found.whole, unit(output.pooler_output[0].numpy()), atol=1e-4)
    assert found.positions[1].tolist() == [1.5 / 16, 0.5 / 16]


def test_bfloat16_gives_nearly_the_features_of_float32(monkeypatch):
    import torch

    monkeypatch.setattr("evoweight.descriptors.network.fastest_precision", lambda: torch.bfloat16)
    exact, quick = (Deep(precision=precision).extract(IMAGE) for precision in ("float32", "fastest"))
    assert 0 < np.linalg.norm(quick.whole - exact.whole) < 0.03
    assert np.median(np.linalg.norm(quick.vectors - exact.vectors, axis=1)) < 0.05


def test_a_feature_map_equals_timms():
    import timm
    import torch

    network = (
        timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0).eval().requires_grad_(False)
    )
    scaled = (IMAGE / 255 - network.pretrained_cfg["mean"]) / network.pretrained_cfg["std"]
    given = torch.tensor(scaled.transpose(2, 0, 1)[None], dtype=torch.float32)
    found = Deep(network="timm/resnet18.a1_in1k").extract(IMAGE)
    np.testing.assert_allclose(
        found.vectors[9], unit(network.forward_features(given)[0, :, 1, 2].numpy()), atol=1e-3
    )
    np.testing.assert_allclose(found.whole, unit(network(given)[0].numpy()), atol=1e-4)


def test_a_network_in_a_folder_from_images_to_predictions(tmp_path):
    import transformers

    folder = tmp_path / "network"
    transformers.AutoModel.from_pretrained("timm/resnet18.a1_in1k").save_pretrained(folder)
    write_study(tmp_path)
    config = TINY | {"schemes": ["log-tf"], "search": {"presets": ["quick"], "seeds": 0}}
    config["datasets"] = {"tiny": TINY["datasets"]["tiny"] | {"features": ["deep"], "ensembles": ["gpc"]}}
    config["features"] = {"deep": {"network": "network", "side": 96, "words": 12}}
    result = snakemake(tmp_path, config=config)
    assert result.returncode == 0, result.stdout
    scores = table(tmp_path, "scores").set_index(["features", "method"]).macro_f1
    assert min(scores["deep", "log-tf"], scores["deep", "pooled-svm"], scores["deep+pooled", "fused"]) > 0.7
    fused = read_scores(tmp_path / "data/derived/tiny/deep+pooled/fold-0/scores/fused/quick.h5")["0"]
    model, images = tmp_path / "reports/models/tiny/deep+pooled/quick/fused.h5", tmp_path / "my images"
    found = load_model(model, n_jobs=2).decision_function([images / name for name in fused.samples])
    np.testing.assert_array_equal(found, fused.scores)
    (folder / "config.json").write_text((folder / "config.json").read_text() + " ")
    assert "not those that the words were learned with" in evoweight(images, "predict", model, "brick").stdout


def test_a_folder_without_a_network_is_named(tmp_path):
    with pytest.raises(InputError, match="must hold config"):
        Deep(network=str(tmp_path)).extract(IMAGE)


SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}


def saved(folder, architecture, processor, **sizes):
    """The library's real architecture and processor, with random weights."""
    import torch
    import transformers

    torch.manual_seed(0)
    config = getattr(transformers, f"{architecture}Config")(**sizes)
    model = getattr(transformers, f"{architecture}Model")(config).eval().requires_grad_(False)
    model.save_pretrained(folder)
    (processor := getattr(transformers, f"{processor}ImageProcessor")()).save_pretrained(folder)
    return model, processor


@pytest.mark.parametrize(
    ("architecture", "processor", "sizes", "patches"),
    [
        ("Yolos", "Yolos", {"image_size": [224, 224], "num_detection_tokens": 100}, slice(1, 197)),
        ("Dinov2WithRegisters", "Bit", {"num_register_tokens": 40, "patch_size": 16}, slice(41, 237)),
        ("SiglipVision", "Siglip", {}, slice(0, 196)),
    ],
)
def test_only_the_tokens_of_patches_form_the_grid(tmp_path, architecture, processor, sizes, patches):
    model, processor = saved(tmp_path, architecture, processor, **SMALL, **sizes)
    given = processor(IMAGE, do_resize=False, return_tensors="pt")["pixel_values"]
    expected = unit(model(pixel_values=given).last_hidden_state[0, patches].numpy())
    np.testing.assert_allclose(Deep(network=str(tmp_path)).extract(IMAGE).vectors, expected, atol=2e-3)


@pytest.mark.parametrize("architecture", ["EfficientNet", "MobileViT"])
def test_colours_are_scaled_as_the_processor_does(tmp_path, architecture):
    import torch

    from evoweight.descriptors.network import _input_scale

    sizes = {"width_coefficient": 1.0, "depth_coefficient": 1.0, "hidden_dim": 1280}
    model, processor = saved(tmp_path, architecture, architecture, **sizes if architecture[0] == "E" else {})
    expected = processor(IMAGE, do_resize=False, do_center_crop=False, return_tensors="pt")["pixel_values"]
    mixing, black = _input_scale(tmp_path, model.config, "processor")
    found = torch.tensor(IMAGE / 255, dtype=torch.float32) @ mixing + black
    np.testing.assert_allclose(found.permute(2, 0, 1).numpy(), expected[0].numpy(), atol=1e-4)
    assert len(Deep(network=str(tmp_path)).extract(IMAGE).vectors) == 49


@pytest.mark.parametrize(
    ("architecture", "processor", "message"),
    [("ViTMAE", "ViT", "other features each time"), ("Siglip2Vision", "Siglip2", "no plain grid")],
)
def test_an_unfit_network_is_refused(tmp_path, architecture, processor, message):
    saved(tmp_path, architecture, processor, **SMALL)
    with pytest.raises(InputError, match=message):
        Deep(network=str(tmp_path)).extract(IMAGE)


def test_a_fetched_network_is_pinned_and_needs_no_connection(tmp_path, monkeypatch):
    """The hub is a socket that never answers, as behind a firewall."""
    name = "timm/resnet18.a1_in1k"
    revision = Deep(network=name).found_keys(IMAGE)["revision"]
    assert re.fullmatch("[0-9a-f]{40}", revision)
    code = "import numpy; from evoweight.descriptors.deep import Deep; "
    code += f"print(Deep(network={name!r}, revision={revision!r}).extract(numpy.eye(40)).vectors.shape)"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert "(49, 512)" in run([sys.executable, "-c", code], tmp_path).stdout
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        assert "is not on this machine, and cannot be" in run([sys.executable, "-c", code], tmp_path).stdout
