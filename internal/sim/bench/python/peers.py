"""Times other engines on skelwatch's networks, in float32 on one thread.

Each result is a line of JSON. The weights are random, since they do not affect speed.
"""

import argparse
import importlib
import io
import json
import sys
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path

import onnxruntime  # type: ignore[import-untyped]
import torch
from torch import Tensor, nn

# The act network's sizes, as in model/acts, and the rows of a training sequence.
FEATURES, EMBEDDING, STATE, SUMMARY, LOGITS = 80, 64, 64, 32, 6
SEQUENCE_ROWS = 48
ROUNDS = 5

Job = Callable[[], object]


def input_layers() -> nn.Module:
    return nn.Sequential(
        nn.Linear(FEATURES, EMBEDDING),
        nn.ReLU(),
        nn.Linear(EMBEDDING, EMBEDDING),
        nn.ReLU(),
    )


class ActStep(nn.Module):
    """One row of each person through the act network, as it is served."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = input_layers()
        self.gates = nn.Linear(EMBEDDING + STATE, 2 * STATE)
        self.candidate = nn.Linear(EMBEDDING + STATE, STATE)
        self.summary = nn.Linear(STATE, SUMMARY)
        self.logits = nn.Linear(SUMMARY, LOGITS)

    def forward(self, features: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        embedded = self.embed(features)
        gates = nn.functional.hardsigmoid(self.gates(torch.cat([embedded, state], 1)))
        update, reset = gates.split(STATE, 1)
        candidate = self.candidate(torch.cat([embedded, reset * state], 1)).tanh()
        state = candidate + update * (state - candidate)
        summary = self.summary(state).relu()
        return state, summary, self.logits(summary)


def to_onnx(network: nn.Module, inputs: tuple[Tensor, ...]) -> bytes:
    file = io.BytesIO()
    torch.onnx.export(network, inputs, file, dynamo=False)  # type: ignore[arg-type]
    return file.getvalue()


def acts_on_onnx_runtime(batch: int, _: Path) -> tuple[Job, int]:
    inputs = torch.randn(batch, FEATURES), torch.randn(batch, STATE)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(to_onnx(ActStep(), inputs), settings)
    named = {n.name: x.numpy() for n, x in zip(session.get_inputs(), inputs)}
    return lambda: session.run(None, named), batch


def act_training_on_torch(batch: int, _: Path) -> tuple[Job, int]:
    """Uses PyTorch's own GRU, of the same size, and whole sequences at once."""
    embed, gru = input_layers(), nn.GRU(EMBEDDING, STATE)
    head = nn.Sequential(
        nn.Linear(STATE, SUMMARY), nn.ReLU(), nn.Linear(SUMMARY, LOGITS)
    )
    weights = nn.ModuleList([embed, gru, head]).parameters()
    optimizer = torch.optim.AdamW(weights, fused=True)
    features = torch.randn(SEQUENCE_ROWS, batch, FEATURES)
    targets = torch.rand(SEQUENCE_ROWS, batch, LOGITS).round()

    def learn() -> None:
        states, _ = gru(embed(features))
        loss = nn.functional.binary_cross_entropy_with_logits(head(states), targets)
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step()

    return learn, SEQUENCE_ROWS * batch


def mped_on_openvino(batch: int, shared: Path) -> tuple[Job, int]:
    """Runs the very graph that the shared folder's script gives to ONNX Runtime."""
    # Otherwise importing OpenVINO reports to its makers over the network.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    openvino = importlib.import_module("openvino")
    sys.path.append(str(shared))
    script = importlib.import_module("bench")
    network = script.mped.load(str(script.REFERENCE))
    inputs = script.inputs(network, batch)
    core = openvino.Core()
    graph = core.read_model(to_onnx(script.ImageOutputs(network), inputs))
    # Left to itself, OpenVINO computes in bfloat16 where the processor has that.
    settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
    request = core.compile_model(graph, "CPU", settings).create_infer_request()
    arrays = [x.numpy() for x in inputs]
    return lambda: request.infer(arrays, share_inputs=True, share_outputs=True), batch


ENGINES = {
    "acts-onnxruntime": acts_on_onnx_runtime,
    "acts-torch-train": act_training_on_torch,
    "openvino": mped_on_openvino,
}


def fastest_call(job: Job, seconds: float) -> float:
    """Returns the seconds that a call takes in the best of several rounds."""
    timer = timeit.Timer(job)
    warm = min(timer.repeat(repeat=2, number=1))
    calls = max(1, round(seconds / ROUNDS / warm))
    return min(timer.repeat(repeat=ROUNDS, number=calls)) / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, required=True)
    parser.add_argument("--batches", nargs="+", type=int, required=True)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--shared", type=Path, help="the folder of MPED-RNN's script")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    for engine in options.engines:
        for batch in options.batches:
            job, items = ENGINES[engine](batch, options.shared)
            rate = items / fastest_call(job, options.seconds)
            result = {"engine": engine, "batch": batch, "windows_per_second": rate}
            print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
