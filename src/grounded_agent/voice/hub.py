"""Speech models' files, from a folder or from Hugging Face."""

from contextlib import suppress
from pathlib import Path

from grounded_agent.errors import ConfigurationError
from grounded_agent.extras import import_extra
from grounded_agent.models.failures import one_line


def hub_file(repository: str, name: str, extra: str) -> Path:
    """Once it has been fetched, later starts need no network."""
    hub = import_extra("huggingface_hub", extra)
    with suppress(Exception):
        return Path(hub.hf_hub_download(repository, name, local_files_only=True))
    try:
        return Path(hub.hf_hub_download(repository, name))
    except Exception as error:
        raise ConfigurationError(
            f"Could not get {name} of {repository}: {one_line(error).rstrip('.')}. "
            "Check the name and the network, or give a path."
        ) from error
