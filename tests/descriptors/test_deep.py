"""Deep features, against each network's own library; and through the workflow."""

import numpy as np
import pytest
from commands import evoweight, snakemake, table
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
