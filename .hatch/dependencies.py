"""The installed product's dependencies are those of requirements.txt, without the tests'."""

from pathlib import Path

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Dependencies(MetadataHookInterface):
    def update(self, metadata):
        product, _ = Path(self.root, "requirements.txt").read_text(encoding="utf-8").split("# Tests")
        metadata["dependencies"] = [name for line in product.splitlines() if (name := line.partition("#")[0].strip())]
