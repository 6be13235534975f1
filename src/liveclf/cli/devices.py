"""`liveclf devices`."""

import json
from dataclasses import asdict

from liveclf.audio import devices
from liveclf.storage.text import printable


def run_devices(as_json: bool) -> None:
    devices.find(None)  # says what to do if there is none
    for device in devices.inputs():
        about = f"{device.system}, {device.channels} channel(s), {device.rate} Hz"
        if device.default:
            about += ", default"
        print(
            json.dumps(asdict(device))
            if as_json
            else printable(f"{device.number:3}  {device.name}  ({about})")
        )
