"""Two sizes of Whisper on sentences spoken by eSpeak NG, which must be installed."""

import io
import subprocess
from pathlib import Path

from scipy.io import wavfile
from scipy.signal import resample_poly
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from .files import read_lines, write_lines
from .pretrained import Floats

RATE = 16_000


def regenerate(folder: Path) -> None:
    """Speak each line of reference.txt, and write what each model heard."""
    clips = [_spoken(line) for line in read_lines(folder / "reference.txt")]
    for name in ("whisper-tiny", "whisper-base"):
        processor = WhisperProcessor.from_pretrained(f"openai/{name}")
        model = WhisperForConditionalGeneration.from_pretrained(f"openai/{name}")
        features = processor(clips, sampling_rate=RATE, return_tensors="pt").input_features
        tokens = model.generate(features, language="en", max_new_tokens=48, do_sample=False)
        heard = processor.batch_decode(tokens, skip_special_tokens=True)
        write_lines(folder / f"{name}.txt", [line.strip() for line in heard])


def _spoken(text: str) -> Floats:
    sound = subprocess.run(["espeak-ng", "--stdout"], input=text.encode(), capture_output=True, check=True)
    rate, samples = wavfile.read(io.BytesIO(sound.stdout))
    return resample_poly(samples / 2**15, RATE, rate)
