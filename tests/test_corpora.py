"""What training may read of a corpus. The rest is kept for measuring."""

from pathlib import Path

from training import held_out
from training.corpora import COMMANDS, single_words

SPEAKER = "00000000"


def commands_read(*names):
    """Of those files in Speech Commands, the ones that training would take."""
    folder = Path("speech-commands")
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return {clip.path.relative_to(folder).as_posix() for clip in single_words(Path())}


def test_the_background_noises_of_speech_commands_are_not_read():
    word = f"cat/{SPEAKER}_nohash_0.wav"
    noises = ("_background_noise_/running_tap.wav", "_background_noise_/cat.wav")
    assert commands_read(word, *noises) == {word}


def test_only_the_training_words_of_speech_commands_are_read():
    training = {f"{word}/{SPEAKER}_nohash_0.wav" for word in COMMANDS}
    others = {f"{word}/{SPEAKER}_nohash_0.wav" for word in ("bird", "dog", "marvin", "seven")}
    assert commands_read(*training, *others) == training


def test_the_held_out_speakers_of_speech_commands_are_not_read():
    kept = f"cat/{SPEAKER}_nohash_0.wav"
    others = [f"cat/{speaker}_nohash_0.wav" for speaker in held_out.SPEAKERS["speech-commands"]]
    assert others
    assert commands_read(kept, *others) == {kept}
