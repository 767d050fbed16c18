"""Spans and metrics. They cost nothing until the application has set up OpenTelemetry."""

import logging
import sys
from functools import cache

from grounded_agent.telemetry.span import UNTRACED, Span

__all__ = ["Span", "root_span"]


def root_span() -> Span:
    """Return the span to start from. Its children go under the application's current span."""
    if _is_set_up("trace", "get_tracer_provider") or _is_set_up("metrics", "get_meter_provider"):
        try:
            from grounded_agent.telemetry.otel import OtelSpan

            return OtelSpan.root()
        except (ImportError, TypeError):
            _warn_once()
    return UNTRACED


@cache
def _warn_once() -> None:
    logging.getLogger(__name__).warning(
        'This OpenTelemetry is too old to report to. Run: pip install "grounded-agent[otel]"'
    )


def _is_set_up(signal: str, getter: str) -> bool:
    """An application that has a provider has imported the API. The API's own record nothing."""
    api = f"opentelemetry.{signal}"
    get_provider = getattr(sys.modules.get(api), getter, None)
    return get_provider is not None and not type(get_provider()).__module__.startswith(api)
