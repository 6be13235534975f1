import ctypes.util
import glob
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from helpers import LoopedMicrophone, VirtualMicrophone
from hypothesis import settings
from processes import WINDOWS

from liveclf.acoustic.card import shipped
from liveclf.acoustic.model import Model

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("LIVECLF_DATA", str(tmp_path / "user-data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def model():
    return Model.load()


@pytest.fixture(scope="module", params=[False, True], ids=["checked", "quick"])
def quick(request):
    """Runs a test with the checker, and again without it."""
    return request.param


@pytest.fixture
def microphone():
    """A real PortAudio input: the monitor of a null sink on a private PulseAudio server."""
    if WINDOWS:
        if not os.environ.get("LIVECLF_TEST_LOOPBACK"):
            pytest.skip("set LIVECLF_TEST_LOOPBACK if the default input hears the default output")
        yield LoopedMicrophone()
        return
    missing = [program for program in ("pulseaudio", "paplay") if not shutil.which(program)]
    if not ctypes.util.find_library("portaudio"):
        missing.append("libportaudio2")
    if not glob.glob("/usr/lib*/**/alsa-lib/libasound_module_pcm_pulse.so") + glob.glob(
        "/usr/lib*/alsa-lib/*pcm_pulse.so"
    ):
        missing.append("libasound2-plugins")
    if missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"a virtual microphone needs {', '.join(missing)}"
        )
    with tempfile.TemporaryDirectory() as home:  # short, for the socket's name
        virtual = VirtualMicrophone(Path(home))
        try:
            yield virtual
        finally:
            virtual.unplug()


@pytest.fixture
def cnn_only():
    """A folder like `models/` that holds none of the checker's files."""
    folder = Path("models")
    folder.mkdir()
    for name in ("phones.tflite", "phones.json"):
        shutil.copy(shipped() / name, folder)
    return folder
