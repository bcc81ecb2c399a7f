"""A plain `json` load and dump of each file, the least that a script writing them would do: round_trip.py FILE..."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryFile

if __name__ == "__main__":
    for name in sys.argv[1:]:
        with TemporaryFile("w", encoding="utf-8") as file:
            file.write(json.dumps(json.loads(Path(name).read_text(encoding="utf-8"))))
