"""The encoder in PyTorch, and its fine-tuning."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer

from assertion.learning.neural.passages import Passage, Tokens, tokenize
from assertion.records import ATTRIBUTES
from assertion.stats.arrays import Floats

LONGEST_PASSAGE = 256  # tokens
_SIZES = [len(values) for values in ATTRIBUTES.values()]
_BATCH_TOKENS = 800
_WARM_UP = 0.06
_HEAD_RATE = 1e-3
# A passage whose last loss was below _HARD is sampled less often, which halves the time.
_HARD, _LEAST_CHANCE = 0.1, 0.2


class Example(NamedTuple):
    passage: Passage
    targets: Floats  # a row for each mention, with each value's probability; zeros for an unlabelled attribute
    loss: float = math.inf  # a guess at how hard it is


class Network(torch.nn.Module):
    """Scores each value of each attribute from the mean of a mention's tokens, so one pass labels a sentence."""

    def __init__(self, base: str) -> None:
        super().__init__()
        self.tokenizer: Tokenizer = AutoTokenizer.from_pretrained(base).backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(LONGEST_PASSAGE)
        self.encoder = AutoModel.from_pretrained(
            base,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            attn_implementation="eager",  # on a CPU and short passages, it trains 1.5 times as fast as the default
        )
        self.encoder.embeddings.word_embeddings.requires_grad_(
            False
        )  # so that words unseen in training still fit the rest
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, sum(_SIZES))

    def forward(self, batch: Sequence[Tokens]) -> torch.Tensor:
        """The log-probabilities of the batch's mentions, in order."""
        width = max(len(tokens.ids) for tokens in batch)
        ids = torch.full((len(batch), width), self.encoder.config.pad_token_id)
        parts, mask = torch.zeros_like(ids), torch.zeros_like(ids)
        pooling = torch.zeros(sum(len(tokens.spans) for tokens in batch), len(batch), width)
        rows = iter(pooling)
        for number, (token_ids, token_parts, spans) in enumerate(batch):
            ids[number, : len(token_ids)] = torch.tensor(token_ids)
            parts[number, : len(token_ids)] = torch.tensor(token_parts)
            mask[number, : len(token_ids)] = 1
            for start, end in spans:
                next(rows)[number, start:end] = 1 / (end - start)
        # Where the processor lacks bfloat16, imitating it is slower than float32.
        with torch.autocast("cpu", enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16"))):
            states = self.encoder(input_ids=ids, token_type_ids=parts, attention_mask=mask).last_hidden_state
        scores = self.head(pooling.flatten(1) @ states.float().flatten(0, 1))
        return torch.cat([part.log_softmax(1) for part in scores.split(_SIZES, 1)], 1)


def _batches(tokens: Sequence[Tokens], chosen: list[int]) -> Iterator[list[int]]:
    """Passages of like length go together, so that little time is spent on padding."""
    batch: list[int] = []
    for index in sorted(chosen, key=lambda index: len(tokens[index].ids)):
        if batch and (len(batch) + 1) * len(tokens[index].ids) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def fine_tune(network: Network, examples: Sequence[Example], *, epochs: int, rate: float) -> None:
    """Train in place. The learning rate rises to `rate`, and then falls linearly to zero."""
    shuffler = random.Random(0)
    torch.manual_seed(0)
    weights = [weight for weight in network.encoder.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW([{"params": weights}, {"params": network.head.parameters()}], fused=True)
    tokens = [tokenize(example.passage, network.tokenizer) for example in examples]
    losses = [example.loss for example in examples]
    for epoch in range(epochs):
        network.train()
        chosen = [i for i, loss in enumerate(losses) if shuffler.random() < max(loss / _HARD, _LEAST_CHANCE)]
        shuffler.shuffle(chosen)
        batches = list(_batches(tokens, chosen))
        shuffler.shuffle(batches)
        for step, batch in enumerate(batches):
            done = (epoch + (step + 0.5) / len(batches)) / epochs
            for group, peak in zip(optimizer.param_groups, (rate, _HEAD_RATE), strict=True):
                group["lr"] = peak * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            targets = torch.from_numpy(np.concatenate([examples[i].targets for i in batch])).float()
            by_mention = torch.nn.functional.kl_div(network([tokens[i] for i in batch]), targets, reduction="none")
            by_passage = by_mention.sum(1).split([len(tokens[i].spans) for i in batch])
            for index, loss in zip(batch, by_passage, strict=True):
                losses[index] = float(loss.detach().max())
            torch.autograd.backward(by_mention.sum())
            torch.nn.utils.clip_grad_norm_(network.parameters(), 50.0)
            optimizer.step()
            optimizer.zero_grad()
