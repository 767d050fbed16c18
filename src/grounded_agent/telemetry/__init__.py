"""Spans and metrics. They cost nothing until the application has set up OpenTelemetry."""

import sys

from grounded_agent.telemetry.span import UNTRACED, Span

__all__ = ["UNTRACED", "Span", "root_span"]


def root_span() -> Span:
    """Its children start under the application's current span."""
    if _is_set_up("trace", "get_tracer_provider") or _is_set_up("metrics", "get_meter_provider"):
        from grounded_agent.telemetry.otel import OtelSpan

        return OtelSpan.root()
    return UNTRACED


def _is_set_up(signal: str, getter: str) -> bool:
    """An application that has a provider has imported the API. The API's own record nothing."""
    api = f"opentelemetry.{signal}"
    get_provider = getattr(sys.modules.get(api), getter, None)
    return get_provider is not None and not type(get_provider()).__module__.startswith(api)
