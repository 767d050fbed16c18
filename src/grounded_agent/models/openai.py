"""What the two OpenAI adapters share: the client, and the choice between them."""

import os
import re
from typing import Any

from grounded_agent.errors import ModelAuthenticationError
from grounded_agent.extras import import_extra
from grounded_agent.models.sdk import SdkModel


def is_openai_itself(base_url: object = None) -> bool:
    url = str(base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com")
    return bool(re.match(r"https://([\w-]+\.)*api\.openai\.com(:443)?(/|$)", url))


class OpenAISdkModel(SdkModel):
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
            http_client=self._http_client(sdk, "openai"),
        )

    def _options(self, with_tools: bool) -> dict[str, Any]:
        """One model may both gather and present, and these are refused without tools."""
        dropped = () if with_tools else ("tool_choice", "parallel_tool_calls")
        return {key: value for key, value in self.options.items() if key not in dropped}
