"""Checks Tenon against PyTorch, numpy, safetensors and transformers themselves.

    python -m tests.formats.check BUILD_FOLDER [--model FOLDER] [-k NAME]

Without --model it downloads distilbert/distilgpt2 (350 MB) into Hugging Face's cache.
"""

import argparse
import ctypes
import gc
import json
import shutil
import subprocess
import sys
import tempfile
import unittest
import weakref
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
import safetensors.torch
import torch
import transformers
from torch import nn

from tests.formats.fixtures import of_every_dtype, views
from tests.formats.library import Tenon, TenonError

options = argparse.Namespace()


class Check(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(0)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tn = self.enterContext(Tenon(options.build / "lib" / "libtenon.so"))

    def assert_same(self, actual: Any, expected: Any) -> None:
        torch.testing.assert_close(actual, expected, rtol=0, atol=0)


class Files(Check):
    def test_safetensors_loads_in_pytorch(self) -> None:
        tensors = of_every_dtype() | views()
        del tensors["tied"]
        file = self.folder / "t.safetensors"
        self.tn.save(self.tn.dict_of(tensors), file, None)
        self.assert_same(safetensors.torch.load_file(file), tensors)

    def test_tied_weights_load_in_pytorch(self) -> None:
        models = [nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 5)) for _ in range(2)]
        for model in models:
            model[1].weight = model[0].weight
        torch.save(models[0].state_dict(), self.folder / "t.pt")
        file = self.folder / "t.safetensors"
        self.tn.save(self.tn.load(self.folder / "t.pt", None), file, None)
        safetensors.torch.load_model(models[1], file, strict=True)
        self.assert_same(models[1].state_dict(), models[0].state_dict())

    def test_npy_loads_in_numpy(self) -> None:
        tensors = of_every_dtype() | views() | {"vector": torch.arange(5)}
        del tensors["bfloat16"]
        for tensor in tensors.values():
            self.tn.save(self.tn.borrow(tensor), self.folder / "t.npy", None)
            np.testing.assert_array_equal(
                np.load(self.folder / "t.npy"), tensor.numpy(), strict=True
            )

    def test_a_run_continues_on_pytorchs_losses(self) -> None:
        x, y = torch.randn(64, 20), torch.randn(64, 5)
        model = nn.Sequential(nn.Linear(20, 50), nn.ReLU(), nn.Linear(50, 5))
        optimizer = torch.optim.AdamW(model.parameters(), 0.01, weight_decay=0.1, amsgrad=True)
        expected = []
        for step in range(40):
            if step == 20:
                run = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
                torch.save(run, self.folder / "run.pt")
            optimizer.zero_grad()
            loss = nn.functional.mse_loss(model(x), y)
            loss.backward()
            optimizer.step()
            expected.append(loss.item())

        tn = self.tn
        ours = tn.nn_sequential(None, 0)
        for layer in tn.nn_linear(20, 50, None), tn.nn_relu(False), tn.nn_linear(50, 5, None):
            tn.nn_sequential_append(ours, layer)
        adamw = tn.optim_adamw(tn.list_tensors(tn.module_parameters(ours, True)), 4, None)
        tn.restore(tn.dict_of({"model": ours, "optimizer": adamw}), self.folder / "run.pt")
        losses = []
        for _ in range(20):
            tn.optimizer_zero_grad(adamw, True)
            loss = tn.mse_loss(tn.module_call1(ours, tn.borrow(x)), tn.borrow(y), 1)
            tn.backward(loss)
            tn.optimizer_step(adamw)
            losses.append(tn.item_f64(loss))
        np.testing.assert_allclose(losses, expected[20:], rtol=1e-4)


class DLPack(Check):
    def test_every_dtype_and_layout_is_shared_both_ways(self) -> None:
        for tensor in (of_every_dtype() | views()).values():
            ours = self.tn.borrow(tensor)
            self.assertEqual(self.tn.data_ptr(ours) or 0, tensor.data_ptr())
            back = torch.from_dlpack(self.tn.lend(ours))
            self.assert_same(back, tensor)
            self.assertEqual((back.data_ptr(), back.stride()), (tensor.data_ptr(), tensor.stride()))

    def test_each_side_sees_the_others_writes(self) -> None:
        tn = self.tn
        for theirs in torch.zeros(3), np.zeros(3, "f4"):
            tn.fill_(tn.borrow(theirs), tn.scalar_f64(2.0))
            self.assertEqual(theirs.tolist(), [2, 2, 2])
        for take in torch.from_dlpack, np.from_dlpack:
            ours = tn.zeros((ctypes.c_int64 * 1)(1), 1, 0, None)
            take(tn.lend(ours))[0] = 7
            self.assertEqual(tn.item_f64(ours), 7)

    def test_memory_lasts_exactly_as_long_as_its_last_user(self) -> None:
        array = np.arange(4.0)
        watcher = weakref.ref(array)
        self.tn.scope_open()
        tensor = torch.from_dlpack(self.tn.lend(self.tn.borrow(array)))
        self.tn.scope_close()
        del array
        gc.collect()
        self.assertIsNotNone(watcher())
        del tensor
        self.assertIsNone(watcher())

    def test_read_only_memory_stays_so(self) -> None:
        array = np.ones(3)
        array.flags.writeable = False
        ours = self.tn.borrow(array)
        with self.assertRaisesRegex(TenonError, "read-only"):
            self.tn.fill_(ours, self.tn.scalar_f64(2.0))
        self.assertEqual(array.tolist(), [1, 1, 1])
        self.assertFalse(np.from_dlpack(self.tn.lend(ours)).flags.writeable)

    def test_what_is_refused_stays_with_its_owner(self) -> None:
        for dtype, step, words in ("f4", -1, "negative"), ("c8", 1, "complex64"):
            array = np.ones(4, dtype)[::step]
            watcher = weakref.ref(array)
            with self.assertRaisesRegex(TenonError, words):
                self.tn.borrow(array)
            del array
            gc.collect()
            self.assertIsNone(watcher())


class Gpt2(Check):
    def run_example(self, folder: Path, prompt: list[int], *flags: object) -> tuple[list[int], Any]:
        """The tokens that it prints, and the prompt's logits."""
        file = self.folder / "logits.npy"
        command = [
            options.build / "bin" / "gpt2",
            "--model",
            folder,
            "--logits",
            file,
            *flags,
            *prompt,
        ]
        output = subprocess.check_output(list(map(str, command)), text=True)
        return list(map(int, output.split())), torch.from_numpy(np.load(file))

    def assert_logits(self, logits: Any, model: Any, prompt: list[int]) -> None:
        with torch.no_grad():
            expected = model.eval()(torch.tensor([prompt])).logits[0]
        print(f"logits differ by at most {(logits - expected).abs().max():.1e}", file=sys.stderr)
        torch.testing.assert_close(logits, expected, rtol=0, atol=1e-3)

    def test_distilgpt2_matches_from_either_weight_file(self) -> None:
        folder = options.model or Path(
            huggingface_hub.snapshot_download(
                "distilbert/distilgpt2", allow_patterns=["config.json", "model.safetensors"]
            )
        )
        model = transformers.GPT2LMHeadModel.from_pretrained(folder)
        prompt = [*torch.randint(50257, (59,)).tolist(), 464, 3139, 286, 4881, 318]
        text = model.generate(torch.tensor([prompt]), max_new_tokens=20, do_sample=False)
        shutil.copy(folder / "config.json", self.folder)
        torch.save(model.state_dict(), self.folder / "pytorch_model.bin")
        for source in folder, self.folder:
            tokens, logits = self.run_example(source, prompt, "--tokens", 20)
            self.assert_logits(logits, model, prompt)
            self.assertEqual(tokens, text[0].tolist())

    def tiny_model(self) -> Any:
        config = transformers.GPT2Config(
            vocab_size=100,
            n_positions=32,
            n_embd=32,
            n_layer=2,
            n_head=4,
            initializer_range=0.2,
            bos_token_id=0,
            eos_token_id=0,
        )
        config.attn_pdrop = config.embd_pdrop = config.resid_pdrop = 0.0
        return transformers.GPT2LMHeadModel(config)

    def test_fine_tuning_matches_and_loads_in_transformers(self) -> None:
        model, tokens = self.tiny_model(), torch.randint(100, (17,))
        model.save_pretrained(self.folder / "before", max_shard_size="50KB")
        np.save(self.folder / "ids.npy", tokens.numpy())
        prompt, after = tokens.tolist(), self.folder / "after"
        flags = "--train", self.folder / "ids.npy", "--length", 16, "--steps", 10, "--rate", 1e-3
        _, logits = self.run_example(
            self.folder / "before", prompt, *flags, "--save", after, "--tokens", 0
        )

        optimizer = torch.optim.AdamW(model.parameters(), 1e-3)
        for _ in range(10):
            optimizer.zero_grad()
            model(tokens[None], labels=tokens[None]).loss.backward()
            optimizer.step()
        self.assert_logits(logits, model, prompt)
        self.assert_logits(logits, transformers.GPT2LMHeadModel.from_pretrained(after), prompt)

    def test_shards_load_in_transformers(self) -> None:
        model = self.tiny_model()
        model.config.save_pretrained(self.folder)
        torch.save(model.state_dict(), self.folder / "state.pt")
        index = self.folder / "model.safetensors.index.json"
        for _ in range(2):  # the second save has the other series of names
            self.tn.save_shards(self.tn.load(self.folder / "state.pt", None), index, 30000)
            self.assertGreater(len(set(json.loads(index.read_text())["weight_map"].values())), 2)
            loaded = transformers.GPT2LMHeadModel.from_pretrained(self.folder)
            self.assert_same(loaded.state_dict(), model.state_dict())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--model", type=Path, help="a folder that holds a GPT-2")
    _, rest = parser.parse_known_args(namespace=options)
    transformers.logging.disable_progress_bar()
    unittest.main(argv=[sys.argv[0], "-v", *rest])
