"""What Nokia's extension gave every object that holds something."""

from typing import Any

from webcl._runtime.resources import Resource


class OlderResource(Resource[Any]):
    def releaseCLResources(self) -> None:
        """Nokia's name for `release`."""
        self.release()
