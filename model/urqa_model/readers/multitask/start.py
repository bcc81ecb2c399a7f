"""Going on from the weights of an earlier training."""

import torch

from urqa.core import UrqaError
from urqa.runtime import StrPath
from urqa_model.nn.checkpoint import features_read, read_checkpoint, read_weights
from urqa_model.readers.multitask.description import KIND, Description, Stage, current_features
from urqa_model.readers.multitask.network import Network
from urqa_model.readers.multitask.settings import Settings


class Start:
    """A checkpoint whose encoder and heads a training begins with. The ranker is always trained anew."""

    def __init__(self, folder: StrPath, settings: Settings) -> None:
        self._folder = folder
        self.checkpoint = read_checkpoint(folder, KIND, Description)
        model = self.checkpoint.model
        features_read(folder, self.checkpoint, current_features())
        self.stages = [*model.earlier, Stage(model.settings, model.inputs, self.checkpoint.weights_hash)]
        for name in ("encoder", "lora_rank"):
            if (theirs := getattr(model.settings, name)) != getattr(settings, name):
                option = f"--{name.replace('_', '-')} {theirs}"
                raise UrqaError(f"{folder} was trained with {option}. To go on from it, give that option too.")

    @torch.no_grad()
    def load_into(self, network: Network, relations: list[str]) -> None:
        """A head that the checkpoint lacks stays as it is, and so does the last layer for other `relations`."""
        weights = read_weights(self._folder, self.checkpoint)
        other_relations = relations != self.checkpoint.model.relations
        for name, weight in network.named_parameters():
            if name in weights and not (other_relations and name.startswith("pairs.second.")):
                weight.copy_(weights[name])
