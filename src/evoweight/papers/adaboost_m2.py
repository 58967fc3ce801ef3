"""AdaBoost.M2 on small networks in random subspaces. All subspaces train as one computation."""

import numpy as np

from evoweight.methods.members.member import Member, State, blocks_of, one_hot, standardiser, subspaces

_HIDDEN = 10
_RATE = 0.05
_LEAST_LOSS = 1e-10


def boost(pairs: np.ndarray, targets: np.ndarray, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One round for each of several boosters: its weight, and the next distribution over wrong pairs.

    `pairs` and `outputs` are (boosters, classes, rows), and `targets` is (classes, rows) of 0 and 1.
    """
    lead = (outputs * targets).sum(axis=1, keepdims=True) - outputs
    loss = np.clip((pairs * (1 - lead)).sum(axis=(1, 2)) / 2, _LEAST_LOSS, 0.5)
    weight = np.log((1 - loss) / loss)
    pairs = pairs * np.exp(-weight[:, None, None] * (1 + lead) / 2)
    return weight, pairs / pairs.sum(axis=(1, 2), keepdims=True)


def forward(inputs: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Hidden units and softmax outputs, each (nets, units, rows). Biases are the weights' last columns."""
    hidden = np.tanh(first.reshape(-1, len(inputs)) @ inputs).reshape(*first.shape[:2], -1)
    outputs = second[..., :-1] @ hidden + second[..., -1:]
    outputs -= outputs.max(axis=1, keepdims=True)
    np.exp(outputs, out=outputs)
    outputs /= outputs.sum(axis=1, keepdims=True)
    return hidden, outputs


def gradients(
    inputs: np.ndarray, targets: np.ndarray, row_weights: np.ndarray, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradients of each net's weighted cross-entropy."""
    hidden, errors = forward(inputs, first, second)
    errors -= targets
    errors *= row_weights
    of_second = np.concatenate([errors @ hidden.mT, errors.sum(axis=2, keepdims=True)], axis=2)
    back = second[..., :-1].mT @ errors
    hidden *= hidden
    back *= np.subtract(1, hidden, out=hidden)
    return (back.reshape(-1, inputs.shape[1]) @ inputs.T).reshape(first.shape), of_second


class BoostedNets(Member):
    """Each round trains one net a subspace for some steps of Adam, on rows weighted by the booster."""

    def _learn(
        self, X: np.ndarray, classes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> State:
        mean, spread = standardiser(X)
        inputs, targets = _inputs(X, mean, spread).astype(np.float32), one_hot(classes).T.astype(np.float32)
        seen = np.zeros((self.sizes.subspaces, 1, len(inputs)), np.float32)
        np.put_along_axis(seen[:, 0], subspaces(X.shape[1], self.sizes, rng), 1, axis=1)
        seen[..., -1] = 1
        wrong = 1 - targets.astype(np.float64)
        pairs, rounds = np.repeat(wrong[None] / wrong.sum(), self.sizes.subspaces, axis=0), []
        going = np.ones(self.sizes.subspaces, bool)
        for _ in range(self.sizes.net_rounds):
            layers = self._trained(inputs, targets, pairs.sum(axis=1, keepdims=True), seen, rng)
            weight, pairs = boost(pairs, targets, forward(inputs, *layers)[1].astype(np.float64))
            going &= weight > 0
            rounds.append((*layers, weight * going))
        firsts, seconds, weights = map(np.array, zip(*rounds, strict=True))
        # A booster whose first net is no better than chance still has that net to speak for it.
        weights[0, weights[0] == 0] = 1
        weights /= weights.sum(axis=0) * self.sizes.subspaces
        return {"mean": mean, "spread": spread, "firsts": firsts, "seconds": seconds, "weights": weights}

    def _trained(
        self,
        inputs: np.ndarray,
        targets: np.ndarray,
        row_weights: np.ndarray,
        seen: np.ndarray,
        rng: np.random.Generator,
    ) -> list[np.ndarray]:
        # Adam moves every weight alike, so a unit with more inputs takes smaller steps.
        reach = seen / np.sqrt(seen.sum(axis=2, keepdims=True))
        layers = [
            rng.standard_normal((len(seen), _HIDDEN, len(inputs)), np.float32) * reach,
            rng.standard_normal((len(seen), len(targets), _HIDDEN + 1), np.float32) / np.float32(_HIDDEN),
        ]
        moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
        row_weights = row_weights.astype(np.float32)
        for step in range(1, self.sizes.net_steps + 1):
            rate = _RATE * (1 - 0.99**step) ** 0.5 / (1 - 0.8**step)
            slopes = gradients(inputs, targets, row_weights, *layers)
            for layer, gradient, (mean, square), scale in zip(
                layers, slopes, moments, (reach, 2), strict=True
            ):
                mean += 0.2 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square)
                layer -= rate * scale * mean / (np.sqrt(square) + 1e-8)
        return layers

    def _scores(self, X: np.ndarray) -> np.ndarray:
        state = self.state_
        first, second = (np.concatenate(state[name]).astype(np.float64) for name in ("firsts", "seconds"))
        blocks = (_inputs(rows, state["mean"], state["spread"]) for rows in blocks_of(X, len(first)))
        return np.vstack(
            [np.einsum("n,ncr->rc", state["weights"].ravel(), forward(b, first, second)[1]) for b in blocks]
        )


def _inputs(X: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    return np.vstack([((X - mean) / spread).T, np.ones(len(X))])
