"""What OpenAI's two APIs share: the client, the options and the report of usage."""

import os
import re
from typing import Any

from grounded_agent.errors import ModelAuthenticationError
from grounded_agent.extras import import_extra
from grounded_agent.models.sdk import SdkModel
from grounded_agent.types import Usage


def is_openai_itself(base_url: object = None) -> bool:
    url = str(base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com")
    return bool(re.match(r"https://([\w-]+\.)*api\.openai\.com(:443)?(/|$)", url))


class OpenAISdkModel(SdkModel):
    extra = "openai"
    request_options = {"security": {"bearer_auth": True}}  # noqa: RUF012 - never the admin key

    def _new_client(self) -> Any:
        sdk = import_extra("openai", "openai")
        key = self._api_key or os.environ.get("OPENAI_API_KEY")
        if not key and is_openai_itself(self._base_url):
            raise ModelAuthenticationError(f"{self.name} needs a key. Set OPENAI_API_KEY.")
        # Many compatible servers take no key, but the SDK insists on one.
        return sdk.AsyncOpenAI(
            api_key=key or "unused",
            base_url=self._base_url,
            http_client=self._http_client(sdk),
        )

    def _options(self, with_tools: bool) -> dict[str, Any]:
        """Return the options. Those about tools are refused without any, as when presenting."""
        dropped = () if with_tools else ("tool_choice", "parallel_tool_calls")
        return {key: value for key, value in self.options.items() if key not in dropped}


def read_usage(usage: dict[str, Any]) -> Usage:
    """Read the counts, under any of the names that compatible servers give them."""
    details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details") or {}

    def count(*names: str) -> int:
        return int(next((n for name in names if (n := details.get(name) or usage.get(name))), 0))

    sent = count("prompt_tokens", "input_tokens")
    return Usage(
        input_tokens=sent,
        # Gemini and xAI count thinking in the total alone.
        output_tokens=max(
            count("completion_tokens", "output_tokens"), count("total_tokens") - sent
        ),
        cache_read_tokens=count(
            "cached_tokens",
            "prompt_cache_hit_tokens",
            "num_cached_tokens",
            "cache_read_input_tokens",
        ),
        cache_write_tokens=count("cache_write_tokens", "cache_creation_input_tokens"),
    )
