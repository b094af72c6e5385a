"""Checkpoints from one process to the next: resumed runs, and saves that are killed."""

import json
import random
import signal
import subprocess
import time

from .support import HERE, PROGRAMS, ProgramTest


class ResumeTest(ProgramTest):
    def train(self, until: int, *flags: str) -> list[list[float]]:
        """Each step's loss, rate and scale, and then the parameters."""
        output = self.run_program("checkpoint-trainer", "--until", str(until), *flags)
        return [[*map(float.fromhex, line.split())] for line in output.splitlines()]

    def assert_close(self, rows: list[list[float]], expected: list[list[float]]) -> None:
        """To the conformance suite's tolerance for float32."""
        for row, expected_row in zip(rows, expected, strict=True):
            for number, expected_number in zip(row, expected_row, strict=True):
                self.assertAlmostEqual(
                    number, expected_number, delta=1e-5 + 1e-4 * abs(expected_number)
                )

    def test_20_steps_and_20_more_equal_40(self) -> None:
        whole = self.train(40)
        for varying in zip(*whole[20:40], strict=True):
            self.assertGreater(len(set(varying)), 1)
        self.assertEqual(self.train(20, "--save", "run.tenon")[:-1], whole[:20])
        # Another seed, so that nothing but the file can make the runs agree.
        self.assertEqual(self.train(40, "--resume", "run.tenon", "--seed", "2"), whole[20:])

    def test_a_run_continues_on_another_backend(self) -> None:
        expected = self.train(12)[9:]
        devices = ["cpu", "reference", "gpusim", "cpu"]
        for leg, device in enumerate(devices):
            flags = ["--device", device, "--save", "run.tenon"]
            resuming = ["--resume", "run.tenon", "--seed", "2"] if leg > 0 else []
            last_leg = self.train(3 * (leg + 1), *flags, *resuming)
        self.assert_close(last_leg, expected)

    def test_a_run_saved_in_format_1_continues(self) -> None:
        """run1.tenon is the first 20 steps, as the first release saved them. It never changes."""
        resumed = self.train(30, "--resume", str(HERE / "run1.tenon"), "--seed", "2")
        self.assert_close(resumed, self.train(30)[20:])


class KillTest(ProgramTest):
    def saved_number(self, name: str) -> int:
        described = json.loads(self.tenon("inspect", "--verify", "--json", name))
        return int(described["tree"]["entries"][0]["value"]["value"])

    def kill_while_saving(self, first: int, share_of_a_save: float) -> int:
        """Returns the last number whose save was reported as done."""
        command = [str(PROGRAMS / "checkpoint-saver"), "last.tenon", str(first)]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as saver:
            assert saver.stdout
            done, seconds = saver.stdout.readline().split()
            time.sleep(share_of_a_save * float(seconds))
            saver.kill()
            later = saver.stdout.read().split()
        self.assertEqual(saver.returncode, -signal.SIGKILL)
        return int(later[-2] if later else done)

    def test_200_kills_never_lose_the_last_good_file(self) -> None:
        moments, saved = random.Random(0), 0
        for _ in range(200):
            done = self.kill_while_saving(saved + 1, moments.uniform(0, 1.5))
            saved = self.saved_number("last.tenon")
            self.assertIn(saved, (done, done + 1))
